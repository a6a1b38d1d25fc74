package glue

import (
	"errors"
	"fmt"
	"net/http"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// reworded is an error of the SDK under a shorter text.
type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }

func (e reworded) Unwrap() error { return e.cause }

// plainly keeps the call's name, which is that of its IAM action, and the cause. It drops the SDK's layers between them.
func plainly(err error) error {
	call, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err
	}
	reply, ok := call.Err.(*awshttp.ResponseError) //nolint:errorlint // A deeper one is from the service that gives credentials.
	if !ok {
		return err
	}
	cause, status := reply.Err.Error(), reply.HTTPStatusCode()
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](reply); ok {
		cause = unsent.Err.Error()
	} else if refusal, ok := errors.AsType[smithy.APIError](reply); ok {
		cause = fmt.Sprintf("the server replied %d %s: %s", status, refusal.ErrorCode(), refusal.ErrorMessage())
	} else if status >= http.StatusBadRequest {
		cause = fmt.Sprintf("the server replied %d %s", status, http.StatusText(status))
	}
	return reworded{"glue:" + call.OperationName + ": " + cause, err}
}
