package sensor_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"snowface/sensor"
)

const twoModules = `Available cameras
-----------------
0 : imx219 [3280x2464 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx219@10)
    Modes: 'SRGGB10_CSI2P' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
                             1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]
                             3280x2464 [21.19 fps - (0, 0)/3280x2464 crop]

1 : imx708 [4608x2592 10-bit RGGB] (/base/soc/i2c0mux/i2c@0/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
                             4608x2592 [14.35 fps - (0, 0)/4608x2592 crop]
`

// rpicamStandIn acts as rpicam-vid does on the board in STANDIN_BOARD, with the
// fault in STANDIN_FAULT. Its pictures are 100 on the left and 200 on the right.
func rpicamStandIn() {
	switch fault := os.Getenv("STANDIN_FAULT"); {
	case slices.Contains(os.Args, "--list-cameras"):
		fmt.Print(twoModules)
		return
	case slices.Contains(os.Args, "helper"):
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(patience)
		return
	case strings.HasPrefix(fault, "ERROR"):
		fmt.Fprintln(os.Stderr, fault)
		os.Exit(255)
	}
	argument := func(name string) int {
		n, _ := strconv.Atoi(os.Args[slices.Index(os.Args, name)+1])
		return n
	}
	width, height, align := argument("--width"), argument("--height"), 64
	if granted, err := strconv.Atoi(os.Getenv("STANDIN_WIDTH")); err == nil {
		width = granted
	}
	if os.Getenv("STANDIN_BOARD") == "pisp" {
		align = 128
	}
	fmt.Fprintf(os.Stderr, "[0:01:02.345] [99]  INFO Camera camera.cpp:1 configuring streams: (0) %dx%d-YUV420\n", width, height)
	fmt.Fprintf(os.Stderr, "[0:01:02.346] [99]  INFO RPI %s.cpp:1 Sensor\n", os.Getenv("STANDIN_BOARD"))
	row := make([]byte, (width+align-1)/align*align)
	copy(row, append(bytes.Repeat([]byte{100}, width/2), bytes.Repeat([]byte{200}, width/2)...))
	frame := append(bytes.Repeat(row, height), bytes.Repeat([]byte{128}, len(row)*height/2)...)

	for n := 0; ; n++ {
		if n == 3 && os.Getenv("STANDIN_FAULT") == "hang" {
			signal.Ignore(syscall.SIGTERM, syscall.SIGINT)
			time.Sleep(patience)
		}
		if n == 0 && os.Getenv("STANDIN_FAULT") == "helper" {
			helper := exec.Command(os.Args[0], "helper")
			helper.Stdout = os.Stdout
			_ = helper.Start()
			_ = os.WriteFile(filepath.Join(os.Getenv("PATH"), "helper.pid"), []byte(strconv.Itoa(helper.Process.Pid)), 0o600)
		}
		if _, err := os.Stdout.Write(frame); err != nil {
			return
		}
		// More than a pipe holds in all, which blocks unless somebody reads it.
		fmt.Fprintf(os.Stderr, "#%d (15.00 fps)%3000s\n", n, "")
		time.Sleep(2 * time.Millisecond)
	}
}

func onlyChild(t *testing.T) (pid int, arguments string) {
	t.Helper()
	running := children(t)
	if len(running) != 1 {
		t.Fatalf("children: %v", running)
	}
	for id, line := range running {
		pid, _ = strconv.Atoi(id)
		arguments = line
	}
	return pid, arguments
}

func TestRpicamRowPadding(t *testing.T) {
	installAs(t, "rpicam-vid")
	for _, c := range []struct {
		board, granted string
		want           image.Point
	}{
		{"vc4", "", image.Pt(384, 288)}, {"pisp", "", image.Pt(384, 288)},
		{"vc4", "780", image.Pt(780, 288)}, {"pisp", "780", image.Pt(780, 288)},
	} {
		t.Setenv("STANDIN_BOARD", c.board)
		t.Setenv("STANDIN_WIDTH", c.granted)
		o := options("rpicam:")
		o.Width, o.Height = 320, 240
		r := start(t, o)
		for range 3 {
			f := r.frame()
			if last := f.Size.Sub(image.Pt(1, 1)); f.Size != c.want || f.Image.GrayAt(0, last.Y).Y != 100 || f.Image.GrayAt(last.X, last.Y).Y != 200 {
				t.Fatalf("%+v: the frame of %v is sheared", c, f.Size)
			}
		}
		r.Stop()
	}
}

func TestRpicamSeesTheWholeSensorAndFlipsByItself(t *testing.T) {
	installAs(t, "libcamera-vid") // the name on older systems
	for want, change := range map[string]func(*sensor.Options){
		"-t 0 -n --codec yuv420 --width 640 --height 480 --framerate 15 --flush --mode 1640:1232 -o -": func(*sensor.Options) {},
		"--height 360 --framerate 15 --flush --camera 1 --mode 2304:1296 ":                             func(o *sensor.Options) { o.Source = "rpicam:1" },
		"--height 480 --framerate 15 --flush --camera 1 --mode 1536:864 ":                              func(o *sensor.Options) { o.Source, o.Mode = "rpicam:1", "1536x864" },
		"--hflip --vflip": func(o *sensor.Options) { o.Rotate = 180 },
	} {
		o := options("rpicam:")
		o.FPS = 15
		change(&o)
		r := start(t, o)
		level := r.frame().Image.Pix[0] // the stand-in ignores flips, so any here would be ours
		if _, arguments := onlyChild(t); !strings.Contains(arguments, want) || level != 100 {
			t.Errorf("ran %q, first pixel %d; want %q", arguments, level, want)
		}
		r.Stop()
	}
}

func TestHungRpicamIsKilledAndReplaced(t *testing.T) {
	installAs(t, "rpicam-vid")
	t.Setenv("STANDIN_FAULT", "hang")
	o := options("rpicam:")
	o.Stall = time.Second
	r := start(t, o)
	r.frame()
	t.Setenv("STANDIN_FAULT", "")
	r.until("a new process", func(s sensor.Status) bool { return s.Reopens > 0 && s.Online })
	r.Stop()
	if left := children(t); len(left) > 0 || !strings.Contains(r.log.String(), "sends no frames") {
		t.Errorf("children %v, log %s", left, &r.log)
	}
}

func TestDeadRpicamLeavesNothingBehind(t *testing.T) {
	dir := installAs(t, "rpicam-vid")
	t.Setenv("STANDIN_FAULT", "helper")
	before := descriptors(t)
	r := start(t, options("rpicam:"))
	r.frame()
	t.Setenv("STANDIN_FAULT", "")
	helper, err := os.ReadFile(filepath.Join(dir, "helper.pid"))
	check(t, err)
	for kills := uint64(1); kills <= 3; kills++ {
		pid, _ := onlyChild(t)
		check(t, syscall.Kill(pid, syscall.SIGKILL))
		r.until("a new process", func(s sensor.Status) bool { return s.Reopens == kills && s.Online })
	}
	if n := r.allocations(); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
	r.Stop()
	r.until("the end of the helper and of every descriptor", func(sensor.Status) bool {
		line, _ := os.ReadFile("/proc/" + string(helper) + "/cmdline")
		return len(line) == 0 && len(children(t)) == 0 && descriptors(t) <= before
	})
}

func TestRpicamErrorsSayWhatToDo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	r := start(t, options("rpicam:"))
	r.failure(nil, "apt install rpicam-apps")
	r.Stop()
	installAs(t, "rpicam-vid")
	for _, c := range []struct {
		said, advice string
		cause        error
	}{
		{"ERROR: *** no cameras available ***", "ribbon cable", sensor.ErrMissing},
		{"ERROR: *** failed to acquire camera /base/soc ***", "fuser", sensor.ErrBusy},
		{"ERROR opening /dev/media0: Permission denied", "group video", sensor.ErrForbidden},
		{"ERROR: something new", "exit status 255: ERROR: something new", nil},
	} {
		t.Setenv("STANDIN_FAULT", c.said)
		r := start(t, options("rpicam:"))
		r.failure(c.cause, c.advice)
		r.Stop()
	}
}
