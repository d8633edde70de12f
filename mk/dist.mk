# make dist and make distcheck. They need no git.
DIST = $(PACKAGE_TARNAME)-$(VERSION)
TARBALL = $(DIST).tar.gz
DIST_FILES = $(call find,.ci .clang-format .clang-tidy .gitignore *.md LICENSE Makefile.in \
	config.h.in configure configure.ac setup.cfg debian docs mk packaging plugins screenshots scripts src tests ui)
# Hidden, so that its dependency files are not taken for ours.
DIST_WORK = $(CURDIR)/obj/.distcheck

.PHONY: dist distcheck
dist:
	tar -C $(srcdir) -czf '$(TARBALL)' --transform='s,^,$(DIST)/,S' --sort=name \
		--owner=0 --group=0 --numeric-owner --mode=go-w,a+rX --exclude=__pycache__ \
		--exclude='.*_cache' --exclude='*~' $(DIST_FILES)

# From the tarball: build, test, install and run; then nothing may be left, and no source changed.
distcheck: dist
	rm -rf '$(DIST_WORK)'
	mkdir -p '$(DIST_WORK)/build'
	tar -C '$(DIST_WORK)' -xzf '$(TARBALL)'
	cd '$(DIST_WORK)/build' && ../$(DIST)/configure --quiet --prefix='$(DIST_WORK)/prefix' \
		$(DISTCHECK_CONFIGURE_FLAGS)
	$(MAKE) -C '$(DIST_WORK)/build' check
	$(MAKE) -C '$(DIST_WORK)/build' install
	'$(DIST_WORK)/prefix/bin/ranktop' report
	$(MAKE) -C '$(DIST_WORK)/build' uninstall dist
	tar -xzOf '$(TARBALL)' | cksum >'$(DIST_WORK)/sum'
	tar -xzOf '$(DIST_WORK)/build/$(DIST).tar.gz' | cksum | cmp - '$(DIST_WORK)/sum'
	$(MAKE) -C '$(DIST_WORK)/build' distclean
	! find '$(DIST_WORK)/prefix' '$(DIST_WORK)/build' ! -type d | grep .
	rm -rf '$(DIST_WORK)'
	@echo "$(TARBALL) is ready"
