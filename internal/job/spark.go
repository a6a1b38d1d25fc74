package job

// Engine says where a job's tasks run. Empty means Local.
type Engine string

// The engines.
const (
	Local Engine = "local"
	Spark Engine = "spark"
)

// Validate refuses an unknown engine.
func (e Engine) Validate() error {
	return validateChoice("engine", string(e), string(Local), string(Spark))
}

// SparkSettings say how to reach a Spark cluster and how large its tasks are.
type SparkSettings struct {
	// Submit is the spark-submit program. Without it, SPARK_HOME and then PATH are searched.
	Submit string            `yaml:"submit" path:"true"`
	Master string            `yaml:"master"`
	Conf   map[string]string `yaml:"conf"`
	// Worker is the geoberg binary for executors on another platform.
	Worker string `yaml:"worker" path:"true"`
	// TaskSize is the input of one task, and TaskMemory bounds its process.
	TaskSize     Size     `yaml:"task_size"`
	TaskMemory   Size     `yaml:"task_memory"`
	StartTimeout Duration `yaml:"start_timeout"`
}
