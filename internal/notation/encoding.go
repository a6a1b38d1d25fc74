package notation

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// aliases has the names of Windows, Python and iconv that the registries lack, without their hyphens.
var aliases = map[string]string{
	"cp932": "shift_jis", "shiftjis": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "uhc": "euc-kr", "euckr": "euc-kr",
	"cp950": "big5", "cp874": "windows-874", "tis620": "windows-874", "eucjp": "euc-jp", "koi8r": "koi8-r", "koi8u": "koi8-u",
	"cp65001": "utf-8", "utf8sig": "utf-8", "utf16": "utf-16le", "utf16le": "utf-16le", "utf16be": "utf-16be",
	"cp1200": "utf-16le", "cp1201": "utf-16be", "macroman": "macintosh", "maccyrillic": "x-mac-cyrillic",
	"latin9": "iso-8859-15", "cp858": "ibm00858", "iso2022jp": "iso-2022-jp",
}

// Encoding finds an encoding by its name on the web, at IANA, in Windows or in Python.
func Encoding(name string) (encoding.Encoding, error) {
	short := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	// A code page goes by its number, after any of several words.
	if number := strings.TrimLeft(short, "abcdefghijklmnopqrstuvwxyz"); number != "" {
		switch strings.TrimSuffix(short, number) {
		case "", "ms", "win", "windows", "ansi", "ibm", "dos", "oem":
			short = "cp" + number
		}
	}
	for _, candidate := range []string{name, cmp.Or(aliases[short], short)} {
		// The web has a stand-in, which drops the whole text, for some encodings that it shuns.
		if found, err := htmlindex.Get(candidate); err == nil && found != encoding.Replacement {
			return found, nil
		}
		if found, _ := ianaindex.IANA.Encoding(candidate); found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("encoding %q is unknown; use a name such as windows-1252, cp932 or utf-16le", name)
}

// IconvName returns the name under which iconv, and so GDAL, knows an encoding. An unknown one stays as it is.
func IconvName(name string) string {
	found, err := Encoding(name)
	if err != nil {
		return name
	}
	registered, _ := ianaindex.MIME.Name(found)
	// For iconv these names mean the standards alone, without what Windows added to them.
	return cmp.Or(map[string]string{"Shift_JIS": "CP932", "EUC-KR": "CP949", "Big5": "CP950", "IBM00858": "CP858"}[registered], registered, name)
}
