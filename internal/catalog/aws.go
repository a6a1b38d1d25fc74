package catalog

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// AWSConfig finds the region and credentials with which to sign a catalog's requests: those in the properties
// that start with prefix, then those that start with client., then the SDK's usual ones. It connects to nothing.
func AWSConfig(ctx context.Context, props map[string]string, prefix, regionKey string) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{config.WithRegion(cmp.Or(props[regionKey], props["client.region"]))}
	for _, prefix := range []string{prefix, "client."} {
		id, secret := props[prefix+"access-key-id"], props[prefix+"secret-access-key"]
		if (id == "") != (secret == "") {
			return aws.Config{}, fmt.Errorf("set both %saccess-key-id and %[1]ssecret-access-key, or neither", prefix)
		}
		if id != "" {
			options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(id, secret, props[prefix+"session-token"])))
			break
		}
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if loaded.Region = cmp.Or(loaded.Region, props["s3.region"]); err == nil && loaded.Region == "" {
		err = fmt.Errorf("the catalog's AWS region is unknown; set %s in catalog.properties", regionKey)
	}
	return loaded, err
}
