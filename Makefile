# Every task of the project; `make help` lists them and docs/development.md explains them.

# The training and test data, for model, accept and bench.
DATA ?= ../shared/data
# The packages that lint looks at, such as PKGS='./hw/... ./daemon'. Empty means all code.
PKGS ?=
# Extra arguments for demo, bench, soak and test-board.
ARGS ?=
# The board that deploy installs on, such as pi@raspberrypi.local, and the command that reaches it.
HOST :=
SSH ?= ssh

override DATA := $(abspath $(DATA))
export VERSION := $(shell scripts/version.sh)
export CGO_ENABLED := 0

# Pinned tools are built once for all checkouts, outside the module's own dependencies.
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/snowface
TOOLS := $(CACHE)/tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint@v2.15.0/golangci-lint
$(GOLANGCI_LINT): TOOL := github.com/golangci/golangci-lint/v2/cmd
NFPM := $(TOOLS)/nfpm@v2.48.0/nfpm
$(NFPM): TOOL := github.com/goreleaser/nfpm/v2/cmd

# The Go environment of each target.
env-amd64 := GOOS=linux GOARCH=amd64 GOAMD64=v1
env-arm64 := GOOS=linux GOARCH=arm64 GOARM64=v8.0
env-armv7 := GOOS=linux GOARCH=arm GOARM=7
env-armv6 := GOOS=linux GOARCH=arm GOARM=6

TEST_PACKAGES := chromium cpio ffmpeg kmod libjpeg-turbo-progs liblinear-tools libsvm-tools \
	mosquitto mosquitto-clients qemu-system-arm qemu-user-static systemd
KERNEL_TESTS := -short ./model ./model/internal/... ./sensor/mjpeg ./sensor/internal/luma ./internal/orient

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: help build demo cross test test-native test-kernels race vet lint accept bench model data \
	test-packages clean dist deploy test-board test-dist soak

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' Makefile

build: ## Build snowface and snowface-lab into bin/
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/...

demo: ## Run the detector on a built-in scene and serve its page
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/snowface
	bin/snowface demo $(ARGS)

cross: cross-arm64 cross-armv7 cross-armv6 ## Build static binaries for every Pi into bin/TARGET/

cross-%:
	$(if $(env-$*),,$(error unknown target $*: use amd64, arm64, armv7 or armv6))
	$(env-$*) scripts/build-release.sh bin/$*/snowface

dist: package-arm64 package-armhf package-amd64 ## Build static binaries, Debian packages and checksums into dist/
	find dist -name 'snowface_*' ! -name 'snowface_$(VERSION)_*' -delete
	cd dist && sha256sum snowface_$(VERSION)_* >SHA256SUMS

# The one armhf package is ARMv6, which runs on a Pi Zero and finds NEON at run time on later boards.
package-arm64: cross-arm64
package-armhf: cross-armv6
package-amd64: cross-amd64
package-arm64 package-armhf package-amd64: package-%: $(NFPM)
	scripts/package.sh $(NFPM) bin/$(patsubst cross-%,%,$(filter cross-%,$^))/snowface $*

deploy: ## Install on HOST over SSH, and roll back unless the service comes up
	$(if $(HOST),,$(error name the board, as in: make deploy HOST=pi@raspberrypi.local))
	@SSH='$(SSH)' scripts/deploy.sh '$(HOST)'

test: test-native test-kernels ## Install what the tests need, and run them

test-native: test-packages
	go test ./...
	go -C bench test ./...

# Each CPU is named, because QEMU's default has instructions that no Pi has.
test-kernels: test-packages
	go test -tags purego $(KERNEL_TESTS)
	$(env-arm64) go test -exec 'qemu-aarch64-static -cpu cortex-a53' $(KERNEL_TESTS)
	$(env-armv6) go test -exec 'qemu-arm-static -cpu arm1176' $(KERNEL_TESTS)
	$(env-armv6) go test -exec 'qemu-arm-static -cpu cortex-a7' $(KERNEL_TESTS)

race: test-packages ## Run the tests under the race detector
	@scripts/install-packages.sh gcc libc6-dev
	CGO_ENABLED=1 go test -race -short ./...

vet: vet-amd64 vet-arm64 vet-armv6 ## Compile and vet all code for amd64, arm64 and arm

vet-%:
	$(env-$*) go build ./...
	$(env-$*) go vet -tags accept,board,dist,guest,soak ./...
	$(env-$*) go -C bench vet ./...

lint: $(GOLANGCI_LINT) ## Run golangci-lint on all code, or on PKGS
	@scripts/lint.sh $(GOLANGCI_LINT) $(PKGS)

accept: data test-packages ## Run the acceptance tests on DATA
	DATA='$(DATA)' go test -count=1 -tags accept -run '^TestAccept' ./...

test-board: test-packages ## Deploy to an emulated arm64 Debian, and test the service there
	@scripts/install-packages.sh e2fsprogs fakeroot openssh-client
	BOARD_IMAGE=$$(test/board/image.sh $(CACHE)) go test -count=1 -timeout 60m -v -tags board ./test/board $(ARGS)

test-dist: test-packages ## Build the last commit's packages twice, and test them and go install
	@scripts/install-packages.sh man-db
	go test -count=1 -timeout 30m -v -tags dist ./test/dist

soak: test-packages ## Push a million frames through the daemon while everything around it fails
	go test -count=1 -timeout 120m -v -tags soak -bench . -benchtime 20x ./test/soak $(ARGS)

bench: data test-packages ## Time every path, beside the peers, on DATA
	@scripts/install-packages.sh opencv-data python3-opencv
	go -C bench run . --data '$(DATA)' $(ARGS)

model: data ## Train the shipped model again from DATA
	go run ./cmd/snowface-lab train --out model/default.snow --calibrate $(DATA)/bench/fddb $(DATA)/train/faces $(DATA)/train/scenes $(DATA)/train/lookalikes

clean: ## Remove everything built in this checkout
	rm -rf bin build dist

data:
	@test -d '$(DATA)' || { echo 'No data folder at $(DATA): pass DATA=folder (see docs/development.md).' >&2; exit 2; }

test-packages:
	@scripts/install-packages.sh $(TEST_PACKAGES)

$(TOOLS)/%:
	GOBIN=$(@D) go install $(TOOL)/$(notdir $(@D))
