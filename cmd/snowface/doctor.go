package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strings"

	"snowface/daemon/config"
	"snowface/daemon/mqtt"
	"snowface/daemon/mqtt/address"
	"snowface/daemon/web"
)

type doctorCommand struct {
	Config string `placeholder:"FILE" help:"Configuration file (default: /etc/snowface/snowface.yaml, if it exists)."`
}

func (c doctorCommand) Run(ctx context.Context) error {
	return c.examine(ctx, thisMachine(c.Config), os.Stdout)
}

// checklist prints findings as they are made.
type checklist struct {
	out                io.Writer
	failures, warnings int
}

func (l *checklist) section(name string) { fmt.Fprintln(l.out, name) }

// print aligns further lines, which hold details and fixes, under the first.
func (l *checklist) print(mark, format string, args ...any) {
	fmt.Fprintf(l.out, "  %-5s %s\n", mark, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n        "))
}

func (l *checklist) note(format string, args ...any) { l.print("", format, args...) }
func (l *checklist) ok(format string, args ...any)   { l.print("ok", format, args...) }

func (l *checklist) warn(format string, args ...any) {
	l.warnings++
	l.print("warn", format, args...)
}

func (l *checklist) fail(format string, args ...any) {
	l.failures++
	l.print("FAIL", format, args...)
}

// doctor changes nothing: it drives no pin, and leaves the camera to a running daemon.
type doctor struct {
	checklist
	machine
	file     string
	settings config.Config
	daemon   *web.Report // nil unless it runs and answers
}

func (c doctorCommand) examine(ctx context.Context, m machine, out io.Writer) error {
	d := doctor{checklist: checklist{out: out}, machine: m, file: c.Config}
	if err := d.checkConfiguration(); err != nil {
		d.section("Cameras")
		d.listCameras(ctx)
		return &config.Error{Err: errors.New("the other checks need a configuration that can be read")}
	}
	for _, check := range []func(context.Context){d.checkDaemon, d.checkCamera, d.checkPins, d.checkBroker, d.checkPermissions} {
		if check(ctx); ctx.Err() != nil {
			return errors.New("interrupted")
		}
	}
	if d.failures > 0 {
		return fmt.Errorf("%s to fix, and %s", counted(d.failures, "thing"), counted(d.warnings, "warning"))
	}
	fmt.Fprintf(out, "Nothing failed; %s.\n", counted(d.warnings, "warning"))
	return nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (d *doctor) checkConfiguration() error {
	d.section("Configuration")
	path := cmp.Or(d.file, config.DefaultPath)
	settings, err := config.Load(d.file)
	if err != nil {
		fix := "correct it, or write a new one with `snowface setup`"
		if errors.Is(err, fs.ErrPermission) {
			fix = "run `sudo snowface doctor`"
		}
		d.fail("%v\nFix: %s", err, fix)
		return err
	}
	d.settings, d.settings.ID = settings, settings.DeviceID(d.file)
	if _, err := os.Stat(path); err != nil {
		path = "no file at " + path + ", so the defaults"
	}
	d.ok("%s; the device is called %s", path, d.settings.ID)
	if err := checkNamedFiles(settings); errors.Is(err, fs.ErrPermission) && d.account != nil {
		d.warn("%v\nFix: run `sudo snowface doctor`", err)
	} else if err != nil {
		d.fail("%v\nFix: correct the file or the setting", err)
	}
	return nil
}

func (d *doctor) checkDaemon(ctx context.Context) {
	d.section("Daemon")
	report, err := d.askDaemon(ctx)
	listen := d.settings.Web.Listen
	switch {
	case err == nil && report.Device == d.settings.ID:
		d.daemon = &report
		d.ok("version %s is running, with its page at %s", report.Version, listen)
		for _, problem := range report.Problems {
			d.fail("%s", problem)
		}
		return
	case err == nil:
		d.warn("another snowface, called %s, has the page's address %s\nFix: give each its own web.listen", report.Device, listen)
	case d.serviceRuns():
		d.warn("%s is running, but cannot be asked how it is: %v\nFix: read `journalctl -u %[1]s`", d.unit, err)
		return
	case listen != "":
		if err := tryListening(listen); err != nil {
			d.fail("the page cannot be served: %v\nFix: choose another address or port in web.listen", err)
		}
	}
	if d.account != nil {
		d.warn("the service is not running\nFix: sudo systemctl enable --now %s", d.unit)
	} else {
		d.note("none answers, so the camera and the pins are tried directly")
	}
}

func (d *doctor) askDaemon(ctx context.Context) (web.Report, error) {
	page := d.settings.Web
	if page.Listen == "" {
		return web.Report{}, errors.New("web.listen is empty")
	}
	password, err := page.ReadPassword()
	if err != nil {
		return web.Report{}, err
	}
	return web.Client{URL: &url.URL{Scheme: "http", Host: dialAddress(page.Listen)}, Password: password}.Report(ctx)
}

func tryListening(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

func (d *doctor) checkBroker(ctx context.Context) {
	d.section("Broker")
	if d.settings.MQTT.Broker == "" {
		d.note("none is configured")
		return
	}
	broker, _ := address.ParseBroker(d.settings.MQTT.Broker) // checked by Load
	err := mqtt.Check(ctx, mqtt.Config{MQTT: d.settings.MQTT, ID: d.settings.ID})
	switch {
	case d.account != nil && os.Geteuid() != 0 && (errors.Is(err, fs.ErrPermission) || errors.Is(err, mqtt.ErrLogin)):
		d.warn("%v: %v\nFix: run `sudo snowface doctor`, which can read the service's passwords", broker, err)
	case err != nil:
		d.fail("%v: %v", broker, err)
	default:
		d.ok("%v: logged in, and a message under snowface/%s/ came back", broker, d.settings.ID)
	}
	if d.daemon == nil {
		return
	}
	switch status := d.daemon.Broker; {
	case status.URL != broker.String():
		d.warn("the daemon is not using this broker\nFix: reload it (sudo systemctl reload %s)", cmp.Or(d.unit, "snowface"))
	case status.Problem != "" && (err == nil || err.Error() != status.Problem):
		d.fail("the daemon says: %s", status.Problem)
	}
}
