# Short ways in. Each goal first installs the Debian or Ubuntu packages that it lacks.
IRCOST := build/release/ircost
PREFIX ?= /usr/local

.PHONY: build demo test bench install package wheel clean

build:
	@tools/install-packages build
	cmake --preset release --log-level=WARNING
	cmake --build --preset release

demo:
	@tools/install-packages demo
	@$(MAKE) --no-print-directory build
	@printf '\nA real program: the costliest functions of the stb_image decoder.\n\n'
	$(IRCOST) cost /usr/include/stb/stb_image.h --cpu znver3 --top 8 -- -DSTB_IMAGE_IMPLEMENTATION
	@printf '\nfadd, fmul and fdiv on doubles, on three processors.\n\n'
	$(IRCOST) query --cpu znver3,skylake,neoverse-n1 'fadd double' 'fmul double' 'fdiv double'
	@printf '\nA whole run: a matrix walked by columns, and where the cycles go.\n'
	$(IRCOST) run examples/walk.c --cpu znver3 --arg columns --function walk --top 3

test:
	@tools/install-packages test
	@$(MAKE) --no-print-directory build
	cmake --build --preset release --target check

bench:
	@tools/install-packages bench
	@$(MAKE) --no-print-directory build
	bench/speed.py program
	bench/speed.py in-process
	bench/speed.py scaling

install: build
	cmake --install build/release --prefix '$(PREFIX)'

package: build
	cpack --config build/release/CPackConfig.cmake -B build/release

wheel: build
	cmake --build --preset release --target python-package
	python3 python/packaging/backend.py build/release build/release

clean:
	rm -rf build
