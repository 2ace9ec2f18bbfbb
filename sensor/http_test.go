package sensor_test

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"image"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"snowface/sensor"
	"snowface/sensor/sensortest"
)

// password has every mark that means something in a URL or to ffmpeg.
const password = `Zq7@:/?#'"\ &%=+$;,[]ü`

// logins returns each way to give the password for a URL.
func logins(t testing.TB, address string) map[string]sensor.Options {
	with := func(login string) sensor.Options { return options(strings.Replace(address, "://", "://"+login+"@", 1)) }
	file := with("admin")
	file.PasswordFile = writeFile(t, "password", []byte("\ufeff"+password+"\r\n"))
	return map[string]sensor.Options{
		"pasted": with("admin:" + password), "encoded": with(url.UserPassword("admin", password).String()), "file": file,
	}
}

func (r *rig) checkNoSecret() {
	r.t.Helper()
	if shown := fmt.Sprintf("%+v %s %v", r.Status(), &r.log, children(r.t)); strings.Contains(shown, "Zq7") {
		r.t.Errorf("the password shows: %s", shown)
	}
}

// streamOf sends a frame in the given part framing until the client leaves.
func streamOf(contentType, part string, frame []byte) http.HandlerFunc {
	data := []byte(strings.NewReplacer("LENGTH", fmt.Sprint(len(frame)), "FRAME", string(frame)).Replace(part))
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for {
			if _, err := w.Write(data); err != nil {
				return
			}
			w.(http.Flusher).Flush()
			time.Sleep(2 * time.Millisecond)
		}
	}
}

const (
	multipart = "multipart/x-mixed-replace; boundary=b"
	tidyPart  = "--b\r\nContent-Type: image/jpeg\r\nContent-Length: LENGTH\r\n\r\nFRAME\r\n"
)

func serve(t *testing.T, handler http.Handler) string { return serveAt(t, "127.0.0.1:0", handler).URL }

func serveAt(t testing.TB, address string, handler http.Handler) *httptest.Server {
	listener, err := net.Listen("tcp", address)
	check(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(func() { kill(server) })
	return server
}

func kill(server *httptest.Server) {
	server.Listener.Close()
	server.CloseClientConnections()
	server.Close()
}

func TestSloppyMultipart(t *testing.T) {
	frame := encode(t, flat(100))
	thumbnail := encode(t, flat(30))
	exif := slices.Concat(frame[:2], []byte{0xff, 0xe1, byte((len(thumbnail) + 2) >> 8), byte(len(thumbnail) + 2)}, thumbnail, frame[2:])
	for name, handler := range map[string]http.Handler{
		"tidy":                streamOf(multipart, tidyPart, frame),
		"no length":           streamOf(multipart, "--b\r\nContent-Type: image/jpeg\r\n\r\nFRAME\r\n", frame),
		"wrong length":        streamOf(multipart, "--b\r\nContent-length:    12\r\n\r\nFRAME\r\n", frame),
		"other boundary":      streamOf("multipart/x-mixed-replace;boundary=--x", "b\nContent-Type: image/jpeg\n\nFRAME", frame),
		"no boundary or type": streamOf("application/octet-stream", "FRAME", frame),
		"zero padding":        streamOf(multipart, "--b\r\n\r\nFRAME"+strings.Repeat("\x00", 9000), frame),
		"no end marker":       streamOf(multipart, tidyPart, frame[:len(frame)-2]),
		"thumbnail inside":    streamOf(multipart, tidyPart, exif),
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, options(serve(t, handler)))
			for range 4 {
				if level := r.frame().Image.Pix[0]; !near(int(level), 100) {
					t.Fatalf("first pixel %d", level)
				}
			}
			if s := r.Status(); s.Corrupt+s.Reopens > 0 {
				t.Errorf("%+v", s)
			}
		})
	}
}

func TestHTTPStreamAllocatesNothing(t *testing.T) {
	// The server shares this process, so it must not allocate either.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	frame := encode(t, flat(100))
	chunk := fmt.Appendf(nil, "%x\r\n%s\r\n", len(frame), frame)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = conn.Read(make([]byte, 4096))
		_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
		for ; err == nil; time.Sleep(time.Millisecond) {
			_, err = conn.Write(chunk)
		}
	}()
	if n := start(t, options("http://"+listener.Addr().String())).allocations(); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func TestBadPartsAreSkippedAndCounted(t *testing.T) {
	frame := encode(t, flat(100))
	r := start(t, options(serve(t, streamOf(multipart, "--b\r\nContent-Type: image/jpeg\r\n\r\ngarbage\r\n"+tidyPart, frame))))
	r.frameOf(100)
	r.frameOf(100)
	if s := r.Status(); s.Corrupt < 2 || s.Reopens > 0 || strings.Count(r.log.String(), "unreadable") != 1 {
		t.Errorf("%+v, log %s", s, &r.log)
	}
}

func TestStreamOfUndecodableFramesIsDown(t *testing.T) {
	frame := encode(t, flat(100))
	o := options(serve(t, streamOf(multipart, "FRAME", frame[:len(frame)-20])))
	o.Stall = 50 * time.Millisecond
	r := start(t, o)
	r.until("a failure", func(s sensor.Status) bool {
		if frame, err := r.Take(); frame != nil || err != nil {
			t.Fatalf("took %v, %v", frame, err)
		}
		return !s.Online && s.Err != nil && strings.Contains(s.Err.Error(), "nothing readable")
	})
}

func TestSnapshotsArePolledAtTheCap(t *testing.T) {
	var requests atomic.Int64
	o := options(serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			_, _ = io.WriteString(w, "oops")
			return
		}
		_, _ = w.Write(encode(t, flat(100)))
	})))
	o.FPS = 50
	began := time.Now()
	r := start(t, o)
	for range 5 {
		r.frameOf(100)
	}
	if s, n, took := r.Status(), requests.Load(), time.Since(began); float64(n) > 1+50*took.Seconds() || s.Corrupt != 1 || s.Reopens > 0 {
		t.Errorf("%d requests in %v, %+v", n, took, s)
	}
}

func withBasic(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "admin" || given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="cam"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// withDigest checks by the formula of RFC 2617, and changes its nonce often.
func withDigest(t *testing.T, next http.Handler) http.HandlerFunc {
	var passed atomic.Int64
	hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	return func(w http.ResponseWriter, r *http.Request) {
		if _, _, basic := r.BasicAuth(); basic {
			t.Error("the password was sent in the clear")
		}
		given := map[string]string{}
		for _, field := range regexp.MustCompile(`(\w+)="?([^",]*)`).FindAllStringSubmatch(r.Header.Get("Authorization"), -1) {
			given[field[1]] = field[2]
		}
		nonce := fmt.Sprint("n", passed.Load()/2)
		if given["response"] != hash(hash("admin", "cam", password), nonce, given["nc"], given["cnonce"], "auth", hash(r.Method, r.RequestURI)) {
			w.Header().Add("WWW-Authenticate", `Basic realm="cam"`)
			w.Header().Add("WWW-Authenticate", `Digest realm="cam", qop="auth", nonce="`+nonce+`"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		passed.Add(1)
		next.ServeHTTP(w, r)
	}
}

func TestHTTPLogins(t *testing.T) {
	snapshot := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(encode(t, flat(100))) })
	for _, guard := range []http.Handler{withBasic(snapshot), withDigest(t, snapshot)} {
		address := serve(t, guard) + "/still.jpg?size=2"
		for name, o := range logins(t, address) {
			r := start(t, o)
			for range 5 {
				r.frameOf(100)
			}
			if r.checkNoSecret(); r.Status().Reopens > 0 {
				t.Errorf("%s: %s", name, &r.log)
			}
			r.Stop()
		}
		wrong := start(t, options(strings.Replace(address, "://", "://admin:Zq7wrong@", 1)))
		wrong.failure(sensor.ErrForbidden, "check the user name and password")
		wrong.checkNoSecret()
		start(t, options(address)).failure(sensor.ErrForbidden, "give a login")
	}
}

func TestRedirectToAnotherHostCarriesNoSecret(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Referer() != "" {
			t.Errorf("the other host got %v", r.Header)
		}
		withBasic(nil)(w, r)
	}))
	home := serve(t, withBasic(http.RedirectHandler(strings.Replace(other, "127.0.0.1", "localhost", 1), http.StatusFound)))
	start(t, logins(t, home+"/?token=Zq7")["file"]).failure(sensor.ErrForbidden, "")
}

func TestHTTPSNeedsATrustedOrPinnedCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(streamOf(multipart, tidyPart, encode(t, flat(100))))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	refusal := start(t, options(server.URL)).failure(nil, "#sha256=")
	start(t, options(server.URL+"/"+refusal[strings.LastIndex(refusal, "#"):])).frameOf(100)
	start(t, options(server.URL+"/#sha256=00")).failure(nil, "not the one in the URL")
}

func TestHTTPErrorsSayWhatIsWrong(t *testing.T) {
	huge := encode(t, flat(100))
	copy(huge[bytes.Index(huge, []byte{0xff, 0xc0})+5:], []byte{0x20, 0, 0x20, 0})
	header := huge[:len(huge)-20]
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for _, c := range []struct {
		handler http.HandlerFunc
		cause   error
		advice  string
	}{
		{status(http.StatusNotFound), sensor.ErrMissing, "check the path"},
		{status(http.StatusServiceUnavailable), sensor.ErrBusy, "no more viewers"},
		{status(http.StatusInternalServerError), nil, "500"},
		{func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }, nil, "not of its page"},
		{streamOf(multipart, tidyPart, huge), sensor.ErrTooLarge, "8192×8192"},
		{streamOf(multipart, "--b\r\nContent-Length: 99999999999\r\n\r\n", nil), sensor.ErrTooLarge, "16 MB"},
		{streamOf(multipart, "FRAME", slices.Concat(header, make([]byte, 17<<20))), sensor.ErrTooLarge, "16 MB"},
	} {
		r := start(t, options(serve(t, c.handler)+"/cgi?user=admin&pwd=Zq7"))
		r.failure(c.cause, c.advice)
		r.checkNoSecret()
		r.Stop()
	}
}

func TestHTTPServerRestartsAtAnotherSize(t *testing.T) {
	server := serveAt(t, "127.0.0.1:0", streamOf(multipart, tidyPart, encode(t, flat(100))))
	r := start(t, options(server.URL))
	r.frameOf(100)
	kill(server)
	r.failure(sensor.ErrMissing, "cannot reach")
	serveAt(t, server.Listener.Addr().String(), streamOf(multipart, tidyPart, encode(t, sensortest.Flat(96, 64, 200))))
	if size := r.frameOf(200).Size; size != image.Pt(96, 64) {
		t.Errorf("size %v", size)
	}
}

func TestSilentHTTPStreamIsReopened(t *testing.T) {
	var connections atomic.Int64
	o := options(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		level := uint8(100)
		if connections.Add(1) > 1 {
			level = 200
		}
		_, _ = w.Write(encode(t, flat(level)))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})))
	o.Stall = 50 * time.Millisecond
	r := start(t, o)
	if r.frameOf(200); !strings.Contains(r.log.String(), "camera stalled") {
		t.Errorf("log: %s", &r.log)
	}
}
