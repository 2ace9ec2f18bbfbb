package sensor

import (
	"net/url"
	"strings"
	"testing"
)

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ source, user, password, url, shown string }{
		{"rtsp://cam:554/a", "", "", "rtsp://cam:554/a", "rtsp://cam:554/a"},
		{"RTSP://u:p%40w@cam/a", "u", "p@w", "rtsp://cam/a", "RTSP://u:xxxxx@cam/a"},
		{"rtsp://u:100%/#?@x@[::1]:554/a", "u", "100%/#?@x", "rtsp://[::1]:554/a", "rtsp://u:xxxxx@[::1]:554/a"},
		{"rtsp://u:12/34@cam", "u", "12/34", "rtsp://cam", "rtsp://u:xxxxx@cam"},
		{"rtsp://me@mail.example:pw@cam/", "me@mail.example", "pw", "rtsp://cam/", "rtsp://me@mail.example:xxxxx@cam/"},
		{"http://u:pw@192.0.2.1/?to=a@b.example", "u", "pw", "http://192.0.2.1/?to=a@b.example", "http://u:xxxxx@b.example"},
		{"http://cam/x?usr=u&pwd=pw&n=1", "", "", "http://cam/x?usr=u&pwd=pw&n=1", "http://cam/x?usr=u&pwd=xxxxx&n=1"},
		{"http://cam/x?password=a:b@c", "", "", "http://cam/x?password=a:b@c", "http://cam/x?password=xxxxx"},
		{"http://cam:81/x?password=a@c", "", "", "http://cam:81/x?password=a@c", "http://cam:xxxxx"},
		{"rtsp://u:key=1@cam/", "u", "key=1", "rtsp://cam/", "rtsp://u:xxxxx"},
		{"rtsp://cam/user=u_password=pw_channel=1", "", "", "rtsp://cam/user=u_password=pw_channel=1", "rtsp://cam/user=u_password=xxxxx"},
	} {
		a, err := parseAddress(c.source, "")
		if err != nil || a.user != c.user || a.password != c.password || a.url.String() != c.url || a.shown != c.shown {
			t.Errorf("%s: user %q, password %q, URL %s, shown as %s, %v", c.source, a.user, a.password, &a.url, a.shown, err)
		}
	}
}

func FuzzPasswordStaysHidden(f *testing.F) {
	for _, seed := range []string{"", "@", "/", "a@b.c/", "?pwd=", "&", "%zz", "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		password := "Zq7" + middle + "Zq7"
		if shown := Redact("rtsp://admin:" + password + "@cam/a"); strings.Contains(shown, "Zq7") {
			t.Errorf("shown as %s", shown)
		}
		a, err := parseAddress("rtsp://"+url.UserPassword("admin", password).String()+"@cam/a", "")
		if err != nil || a.password != password || strings.ContainsAny(a.withLogin(), "\r\n") {
			t.Fatalf("got %q, %v", a.password, err)
		}
		if text := a.scrub(a.withLogin() + " " + password); strings.Contains(text, "Zq7") {
			t.Errorf("scrubbed to %s", text)
		}
	})
}
