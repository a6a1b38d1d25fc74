PREFIX     ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),/etc,$(PREFIX)/etc)
NFPM       ?= go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.49.1

ROOT   = $(DESTDIR)$(PREFIX)
CONFIG = $(DESTDIR)$(SYSCONFDIR)/geoberg/geoberg.yaml
COMPLETION_bash = share/bash-completion/completions/geoberg
COMPLETION_zsh  = share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_geoberg
COMPLETION_fish = share/fish/vendor_completions.d/geoberg.fish
INSTALLED = bin/geoberg lib/systemd/system/geoberg.service lib/sysusers.d/geoberg.conf \
	$(COMPLETION_bash) $(COMPLETION_zsh) $(COMPLETION_fish)

# The newest tag, or else a version that sorts by date and below every release.
PACKAGE_VERSION ?= $(shell git describe --tags --match 'v[0-9]*' 2>/dev/null | sed 's/^v//; s/-/+/g' | grep . \
	|| TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M --format=0~git%cd.%h 2>/dev/null || echo 0~devel)

.PHONY: install install-notices uninstall package test-package

# After `make build`, `sudo make install` needs no Go.
install: bin/geoberg
	umask 022 && mkdir -p $(foreach file,$(INSTALLED),"$(ROOT)/$(dir $(file))") \
		"$(ROOT)/share/man/man1" "$(ROOT)/share/doc/geoberg/docs" "$(DESTDIR)$(SYSCONFDIR)/geoberg"
	install -m 755 bin/geoberg "$(ROOT)/bin/geoberg"
	install -m 644 packaging/sysusers.conf "$(ROOT)/lib/sysusers.d/geoberg.conf"
	install -m 644 README.md CHANGELOG.md packaging/geoberg.yaml packaging/alerts.yaml "$(ROOT)/share/doc/geoberg"
	install -m 644 docs/*.* "$(ROOT)/share/doc/geoberg/docs"
	test -e "$(CONFIG)" || install -m 644 packaging/geoberg.yaml "$(CONFIG)"
	umask 022 && sed 's|@PREFIX@|$(PREFIX)|; s|@SYSCONFDIR@|$(SYSCONFDIR)|' packaging/geoberg.service \
		> "$(ROOT)/lib/systemd/system/geoberg.service"
	umask 022 && bin/geoberg manual "$(ROOT)/share/man/man1" \
		$(foreach name,bash zsh fish,&& bin/geoberg completion $(name) > "$(ROOT)/$(COMPLETION_$(name))")

# What must go with a binary that is passed on. It needs Go.
install-notices:
	umask 022 && mkdir -p "$(ROOT)/share/doc/geoberg" && packaging/notices.sh > "$(ROOT)/share/doc/geoberg/NOTICES"

# The config and the tables stay.
uninstall:
	rm -rf $(foreach file,$(INSTALLED),"$(ROOT)/$(file)") "$(ROOT)"/share/man/man1/geoberg*.1 "$(ROOT)/share/doc/geoberg"

package: build
	rm -rf build/stage dist
	$(MAKE) install install-notices DESTDIR=build/stage PREFIX=/usr SYSCONFDIR=/etc
	gzip -9n build/stage/usr/share/man/man1/*.1
	mkdir -p dist
	GOARCH=$$(go env GOARCH) PACKAGE_VERSION='$(PACKAGE_VERSION)' \
		LIBC_VERSION=$$(objdump -T bin/geoberg | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -1) \
		$(NFPM) package --config packaging/nfpm.yaml --packager deb --target dist/

test-package: package
	test/package.sh dist/geoberg_*.deb
	test/go-install.sh
