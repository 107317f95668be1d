# Each target sets up what it needs in VENV. docs/installing.md describes them.
PYTHON ?= python3
VENV ?= .venv
JOBS ?= auto
TORCH ?= torch

BIN := $(abspath $(VENV))/bin
PARALLEL := -n $(JOBS) --maxprocesses 8 --dist loadgroup
PYTEST := tools/with-opencl "$(VENV)" "$(BIN)/python" -m pytest -q $(PARALLEL)
needs = $(addprefix $(VENV)/.has-,$(1))

.PHONY: build demo bench accuracy test test-slow test-explore test-oclgrind test-x86 test-arm \
	lint format wheel test-wheel test-install clean
.NOTPARALLEL:

build: $(call needs,build)
	"$(BIN)/python" setup.py -q build_ext --inplace

demo: build $(call needs,demo)
	PYTHONPATH=. "$(BIN)/python" examples/prepare_batch.py

bench: build $(call needs,bench)
	"$(BIN)/python" -m benchmarks $(ARGS)

accuracy: build $(call needs,test opencl)
	tools/with-opencl "$(VENV)" "$(BIN)/python" tools/measure-accuracy $(ARGS)

# The whole suite runs on the widest instruction set, and the operators again on each other one.
test: build $(call needs,test opencl)
	$(PYTEST) -m "not slow" $(ARGS)
	tools/each-isa --narrower "$(BIN)/python" $(PARALLEL) $(ARGS)

test-slow: build $(call needs,test opencl)
	$(PYTEST) -m slow $(ARGS)

test-explore:
	$(MAKE) test ARGS="--hypothesis-profile=explore $(ARGS)"

test-oclgrind: build $(call needs,test opencl)
	tools/test-oclgrind "$(BIN)/python" $(PARALLEL) $(ARGS)

test-x86: build $(call needs,test)
	tools/test-x86 "$(VENV)" $(ARGS)

test-arm: $(call needs,build)
	tools/test-arm "$(VENV)" $(ARGS)

lint: build $(call needs,lint opencl test)
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	git ls-files -z '*.pyx' '*.pxd' '*.pxi' | PATH="$(BIN):$$PATH" xargs -0 cython-lint
	"$(BIN)/mypy"
	"$(BIN)/python" -m mypy.stubtest --mypy-config-file pyproject.toml \
		--allowlist tools/stubtest-allowlist $(subst /,.,$(basename $(shell git ls-files '*.pyi')))

format: $(call needs,lint)
	"$(BIN)/ruff" check --fix-only
	"$(BIN)/ruff" format

wheel: $(call needs,build wheel)
	wheels/build "$(VENV)"

test-wheel: wheel
	wheels/check "$(BIN)/python" wheels/*.whl $(TORCH)

test-install: wheel
	wheels/check-sources "$(BIN)/python" $(PYTHONS)

clean:
	rm -rf build *.egg-info wheels/*.whl wheels/*.tar.gz
	find acl_cy -name '*.so' -delete

# The .pth file lets the environment import this checkout from any folder.
$(VENV)/pyvenv.cfg:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "acl_cy needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)"
	pwd > "$$("$(BIN)/python" -c 'import site; print(site.getsitepackages()[0])')/acl_cy.pth"

$(VENV)/.has-%: pyproject.toml $(VENV)/pyvenv.cfg
	"$(BIN)/python" tools/requirements.py $* > $@.txt
	"$(BIN)/python" -m pip install -q --no-compile -r $@.txt
	mv $@.txt $@
