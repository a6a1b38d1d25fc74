package job

import (
	"bytes"
	"encoding/json"

	"github.com/geoberg/geoberg/internal/transport"
)

// EncodeResult returns a job's result as JSON. If the job made HTTP requests, the last member counts them.
func EncodeResult(result any, traffic transport.Traffic) (json.RawMessage, error) {
	encoded, err := json.Marshal(result)
	members, isObject := bytes.CutSuffix(encoded, []byte("}"))
	if err != nil || !isObject || traffic.Requests == 0 {
		return encoded, err
	}
	last, err := json.Marshal(map[string]transport.Traffic{"traffic": traffic})
	if len(members) > 1 {
		members = append(members, ',')
	}
	return append(members, last[1:]...), err
}
