package config

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/geoberg/geoberg/internal/job"
)

// The memory budget unless one is given or a cgroup allows less, and the least that leaves a job room to work.
const (
	DefaultMemory job.Size = 1 << 30
	MinMemory     job.Size = 192 << 20
)

// CgroupLimit returns the memory beyond which the kernel kills the process, which is vast where no limit is known.
func CgroupLimit() job.Size {
	limit, err := memlimit.FromCgroup()
	if err != nil {
		return math.MaxInt64
	}
	return job.Size(min(limit, math.MaxInt64))
}

// defaultMemory leaves a fifth of a limit to what the kernel counts besides: dirty pages, sockets and child processes.
func defaultMemory(limit job.Size) job.Size {
	return max(min(DefaultMemory, limit/5*4>>20<<20), MinMemory)
}
