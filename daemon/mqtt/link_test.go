package mqtt

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"snowface/internal/mqtttest"
)

const password = `p@ss w/:#?%"ö`

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantCheck expects an error with the given text, or success for "".
func wantCheck(t *testing.T, name string, config Config, want string) {
	t.Helper()
	err := check(t.Context(), config, mqtttest.Patience)
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password)) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestEveryWayToGiveALogin(t *testing.T) {
	broker := mqtttest.StartWith(t, mqtttest.Options{Username: "ann", Password: password})
	folder := t.TempDir()
	file := writeFile(t, filepath.Join(folder, "secret"), "\uFEFF"+password+"\r\n")
	withLogin := func(login string) string { return strings.Replace(broker.URL, "//", "//"+login+"@", 1) }
	for name, c := range map[string]struct {
		change func(*Config)
		want   string
	}{
		"settings":            {func(c *Config) { c.Username, c.Password = "ann", password }, ""},
		"file":                {func(c *Config) { c.Username, c.PasswordFile = "ann", file }, ""},
		"URL":                 {func(c *Config) { c.Broker = withLogin("ann:" + password) }, ""},
		"URL and file":        {func(c *Config) { c.Broker, c.PasswordFile = withLogin("ann"), file }, ""},
		"none":                {func(*Config) {}, "set mqtt.username"},
		"wrong user":          {func(c *Config) { c.Broker = withLogin("bob:" + password) }, "check the user name"},
		"password alone":      {func(c *Config) { c.Password = password }, "without a user name"},
		"missing file":        {func(c *Config) { c.Username, c.PasswordFile = "ann", file+"x" }, file + "x"},
		"URL that paho drops": {func(c *Config) { c.Broker = "mqtt://ann:" + password + "@[" }, "is written as"},
	} {
		config := settings(broker)
		c.change(&config)
		wantCheck(t, name, config, c.want)
	}

	writeFile(t, filepath.Join(folder, "mqtt-password"), password+"\n")
	t.Setenv("CREDENTIALS_DIRECTORY", folder)
	config := settings(broker)
	config.Username = "ann"
	wantCheck(t, "systemd credential", config, "")
}

func TestARefusedPasswordIsLoggedAndCanBeMended(t *testing.T) {
	broker := mqtttest.StartWith(t, mqtttest.Options{Username: "ann", Password: password})
	seen := broker.Subscribe(hall + "event")
	config := settings(broker)
	config.Username, config.PasswordFile = "ann", writeFile(t, filepath.Join(t.TempDir(), "secret"), "hunter2")
	r := newRig(t, config, patient)
	r.Update(room(1), healthy)
	r.Event(arrival(1))
	r.logged.Await(t, "refused the login")
	if status := r.Status(); !errors.Is(status.Err, ErrLogin) || status.Connected {
		t.Errorf("status %+v", status)
	}
	writeFile(t, config.PasswordFile, password)
	seen.Next(hall + "event")
	if log := r.logged.String(); strings.Contains(log, "hunter2") || strings.Contains(log, "p@ss") {
		t.Errorf("the log has a password:\n%s", log)
	}
}

func TestTLSWithAPrivateAuthorityAndAClientCertificate(t *testing.T) {
	files, other := mqtttest.NewCertificates(t, time.Now().Add(-time.Hour)), mqtttest.NewCertificates(t, time.Now().Add(-time.Hour))
	broker := mqtttest.StartWith(t, mqtttest.Options{Lines: append(files.Lines(), "require_certificate true")})
	good := settings(broker)
	good.Broker = strings.Replace(broker.URL, "mqtt:", "mqtts:", 1)
	good.CAFile, good.CertFile, good.KeyFile = files.CA, files.Cert, files.Key
	running(t, broker, good, 1)

	authority, err := os.ReadFile(files.CA)
	if err != nil {
		t.Fatal(err)
	}
	fromWindows := writeFile(t, filepath.Join(t.TempDir(), "ca.crt"), "\uFEFF"+strings.ReplaceAll(string(authority), "\n", "\r\n"))
	for name, c := range map[string]struct {
		change func(*Config)
		want   string
	}{
		"CA saved on Windows":   {func(c *Config) { c.CAFile = fromWindows }, ""},
		"no CA":                 {func(c *Config) { c.CAFile = "" }, "set mqtt.ca_file"},
		"another CA":            {func(c *Config) { c.CAFile = other.CA }, "unknown authority"},
		"not a CA":              {func(c *Config) { c.CAFile = files.Key }, "no certificate in PEM form"},
		"another name":          {func(c *Config) { c.Broker = strings.Replace(c.Broker, "127.0.0.1", "localhost", 1) }, "a name that the certificate lists"},
		"no client certificate": {func(c *Config) { c.CertFile, c.KeyFile = "", "" }, "mqtt.cert_file"},
		"another key":           {func(c *Config) { c.KeyFile = other.Key }, "does not match"},
		"plain scheme":          {func(c *Config) { c.Broker = broker.URL }, "plain text"},
		"no TLS at all":         {func(c *Config) { *c = settings(broker) }, "use mqtts://"},
	} {
		config := good
		c.change(&config)
		wantCheck(t, name, config, c.want)
	}
}

func TestAClockThatIsBehindIsNamed(t *testing.T) {
	files := mqtttest.NewCertificates(t, time.Now().Add(time.Hour))
	broker := mqtttest.StartWith(t, mqtttest.Options{Lines: files.Lines()})
	config := settings(broker)
	config.Broker, config.CAFile = strings.Replace(broker.URL, "mqtt:", "mqtts:", 1), files.CA
	wantCheck(t, "early", config, "clock")
}

func TestALocalNameIsAskedOfTheSystemAndProxiesAreIgnored(t *testing.T) {
	broker, folder := mqtttest.Start(t), t.TempDir()
	proxy := mqtttest.Start(t)
	proxy.Kill()
	t.Setenv("all_proxy", strings.Replace(proxy.URL, "mqtt:", "socks5:", 1))
	writeFile(t, filepath.Join(folder, "getent"), "#!/bin/sh\necho \"127.0.0.1 STREAM $3\"\n")
	t.Setenv("PATH", folder)
	config := settings(broker)
	config.Broker = strings.Replace(broker.URL, "127.0.0.1", "homeassistant.local", 1)
	wantCheck(t, "mDNS name", config, "")
}

func TestCheckLeavesARunningDeviceAlone(t *testing.T) {
	broker := mqtttest.Start(t)
	r := running(t, broker, settings(broker), 1)
	before := len(broker.Retained("#"))
	wantCheck(t, "beside the daemon", settings(broker), "")
	r.Update(room(2), healthy)
	broker.AwaitRetained(map[string]string{hall + "count": "2"})
	if strings.Contains(r.logged.String(), "WARN") || len(broker.Retained("#")) != before {
		t.Errorf("retained %q; log:\n%s", broker.Retained("#"), r.logged.String())
	}
}

func TestCheckFindsAnAccessListThatSilentlyDropsMessages(t *testing.T) {
	list := writeFile(t, filepath.Join(t.TempDir(), "acl"), "topic read #\n")
	broker := mqtttest.StartWith(t, mqtttest.Options{Lines: []string{"acl_file " + list}})
	err := check(t.Context(), settings(broker), time.Second)
	for retries := 0; err != nil && !strings.Contains(err.Error(), "access list") && retries < 30; retries++ {
		err = check(t.Context(), settings(broker), time.Second) // a busy machine can time out sooner
	}
	if err == nil || !strings.Contains(err.Error(), "snowface/hall/#") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedSubscriptionIsReportedAndStateStillFlows(t *testing.T) {
	plugins, _ := filepath.Glob("/usr/lib/*/mosquitto_dynamic_security.so")
	if len(plugins) == 0 {
		t.Fatal("Mosquitto's dynamic security plugin is not installed")
	}
	rules := writeFile(t, filepath.Join(t.TempDir(), "rules.json"),
		`{"defaultACLAccess": {"publishClientSend": true, "publishClientReceive": true, "subscribe": false, "unsubscribe": true}}`)
	broker := mqtttest.StartWith(t, mqtttest.Options{Lines: []string{"plugin " + plugins[0], "plugin_opt_config_file " + rules}})
	r := running(t, broker, settings(broker), 1)
	r.logged.Await(t, "commands will not arrive")
	if status := r.Status(); !status.Connected || status.Err == nil {
		t.Errorf("status %+v", status)
	}
	wantCheck(t, "refused", settings(broker), "subscribe to")
}

func TestTheDocumentedAccessListIsEnough(t *testing.T) {
	page, err := os.ReadFile("../../docs/mqtt.md")
	_, rules, found := strings.Cut(string(page), "\nuser hall\n")
	if !found {
		t.Fatalf("no access list in the manual: %v", err)
	}
	rules, _, _ = strings.Cut(rules, "```")
	list := writeFile(t, filepath.Join(t.TempDir(), "acl"), "user hall\n"+rules)
	broker := mqtttest.StartWith(t, mqtttest.Options{Username: "hall", Password: password, Lines: []string{"acl_file " + list}})
	config := settings(broker)
	config.Username, config.Password = "hall", password
	wantCheck(t, "doctor", config, "")
	r := running(t, broker, config, 1)
	seen := broker.Subscribe(hallDiscovery)
	seen.Next(hallDiscovery)
	broker.Publish("homeassistant/status", online, false)
	seen.Next(hallDiscovery)
	broker.Publish(hall+"enabled/set", off, false)
	receive(t, r.EnabledCommands())
}
