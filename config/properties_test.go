package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMisspeltProperties(t *testing.T) {
	for key, want := range map[string]string{
		"s3.regoin": "s3.region", "S3_ACCESS_KEY_ID": "s3.access-key-id", "s3.access-key": "s3.access-key-id", "credentials": "credential",
		"headers.X-Key": "header.X-Key", "adls.sas_token.lake.dfs.example": "adls.sas-token.lake.dfs.example", "tokn": "token",
		"io-impl": "", "ref": "", "s3.sse.type": "", "py-io-impl": "", "s3.signer": "",
	} {
		require.Equal(t, []string{key}, Catalog{Properties: map[string]string{key: "", "header.A": "", "token": ""}}.UnusedProperties())
		require.Equal(t, want, meantProperty(key), key)
	}
}

func TestEveryPropertyThatIsReadIsListed(t *testing.T) {
	read := Catalog{Properties: map[string]string{}}
	lookUp := regexp.MustCompile(`\bprops(?:\[|, )"([^"]*[^".])"`)
	for _, pattern := range []string{"catalog/aws.go", "catalog/rest/*.go", "catalog/glue/glue.go", "storage/*/*.go"} {
		files, err := filepath.Glob("../internal/" + pattern)
		require.NoError(t, err)
		for _, file := range files {
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, match := range lookUp.FindAllSubmatch(source, -1) {
				if !strings.HasSuffix(file, "_test.go") {
					read.Properties[string(match[1])] = ""
				}
			}
		}
	}
	require.Greater(t, len(read.Properties), 30)
	require.Empty(t, read.UnusedProperties())
}
