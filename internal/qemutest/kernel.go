package qemutest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	kernelFile     = "vmlinuz"
	deviceTreeFile = "bcm2837-rpi-3-b.dtb"
	orderSuffix    = ".order" // lists a driver's files, the driver last

	watchdogDriver = "bcm2835_wdt" // without it the Pi cannot restart, and QEMU never ends
	cameraDriver   = "vivid"
)

// cachedKernel returns a folder with the needed parts of Debian's arm64 kernel.
func cachedKernel(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	kernel := filepath.Join(cache, "snowface", "guest-kernel")
	if err := os.MkdirAll(filepath.Dir(kernel), 0o755); err != nil {
		return "", err
	}
	// The tests of several packages run at once.
	lock, err := os.Create(kernel + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}
	if _, err := os.Stat(kernel); err == nil {
		return kernel, nil
	}

	work, err := os.MkdirTemp(filepath.Dir(kernel), "download")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := download(ctx, work); err != nil {
		return "", err
	}
	if err := keepNeeded(ctx, filepath.Join(work, "unpacked"), filepath.Join(work, "kept")); err != nil {
		return "", err
	}
	return kernel, os.Rename(filepath.Join(work, "kept"), kernel)
}

// download unpacks the kernel package into work/unpacked. apt gets lists of
// its own, so this needs no root and leaves the system's as they are.
func download(ctx context.Context, work string) error {
	for _, dir := range []string{"lists/partial", "cache/archives/partial"} {
		if err := os.MkdirAll(filepath.Join(work, dir), 0o755); err != nil {
			return err
		}
	}
	apt := func(command ...string) (string, error) {
		return run(ctx, work, slices.Concat(command, []string{
			"-o", "Dir::State::Lists=" + work + "/lists", "-o", "Dir::Cache=" + work + "/cache",
			"-o", "APT::Architecture=arm64", "-o", "APT::Architectures=arm64",
			"-o", "Acquire::Languages=none", "-o", "Acquire::Retries=3",
		})...)
	}
	if _, err := apt("apt-get", "update"); err != nil {
		return err
	}
	depends, err := apt("apt-cache", "depends", "linux-image-arm64")
	if err != nil {
		return err
	}
	name := regexp.MustCompile(`linux-image-\d\S+`).FindString(depends)
	if name == "" {
		return errors.New("apt knows no linux-image-arm64: these tests need Debian's packages")
	}
	if _, err := apt("apt-get", "download", name); err != nil {
		return err
	}
	_, err = run(ctx, work, "sh", "-c", "dpkg-deb -x linux-image-*.deb unpacked")
	return err
}

func keepNeeded(ctx context.Context, unpacked, kept string) error {
	images, _ := filepath.Glob(filepath.Join(unpacked, "boot", "vmlinuz-*"))
	if len(images) != 1 {
		return errors.New("the kernel package does not hold exactly one kernel")
	}
	version := strings.TrimPrefix(filepath.Base(images[0]), "vmlinuz-")
	if err := os.MkdirAll(filepath.Join(kept, "modules"), 0o755); err != nil {
		return err
	}
	if _, err := run(ctx, "", "/sbin/depmod", "-b", unpacked, version); err != nil {
		return err
	}
	moves := map[string]string{
		kernelFile:     images[0],
		deviceTreeFile: filepath.Join(unpacked, "usr/lib/linux-image-"+version, "broadcom", deviceTreeFile),
	}
	for _, driver := range []string{watchdogDriver, cameraDriver} {
		steps, err := run(ctx, "", "/sbin/modprobe", "-d", unpacked, "-S", version, "--show-depends", driver)
		if err != nil {
			return err
		}
		var order []string
		for _, step := range regexp.MustCompile(`(?m)^insmod (.+\.ko)`).FindAllStringSubmatch(steps, -1) {
			if name := filepath.Base(step[1]); !slices.Contains(order, name) {
				order = append(order, name)
				moves[filepath.Join("modules", name)] = step[1]
			}
		}
		if err := os.WriteFile(filepath.Join(kept, driver+orderSuffix), []byte(strings.Join(order, "\n")), 0o644); err != nil {
			return err
		}
	}
	for name, from := range moves {
		if err := os.Rename(from, filepath.Join(kept, name)); err != nil {
			return err
		}
	}
	return nil
}
