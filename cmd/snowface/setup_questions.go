package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"snowface/daemon/config"
	"snowface/daemon/mqtt"
	"snowface/daemon/mqtt/address"
	"snowface/hw"
	"snowface/sensor"
)

// noneAnswer removes what an earlier setup chose.
const noneAnswer = "none"

func isNone(answer string) bool { return strings.EqualFold(answer, noneAnswer) }

func (s *setup) askCamera(a *answers) error {
	cameras := s.cameras(s.ctx)
	for i, camera := range cameras {
		s.say("  %d  %s (%s)", i+1, cmp.Or(camera.Name, "a camera that will not open"), camera.Source)
	}
	question := "Camera: auto, a URL or a file"
	if len(cameras) > 0 {
		question = "Camera: a number, auto, a URL or a file"
	}
	if answer := s.ask(question, sensor.Redact(a.Camera.Source)); answer != "" {
		if number, err := strconv.Atoi(answer); err == nil {
			if number < 1 || number > len(cameras) {
				return &config.Error{Err: fmt.Errorf("there is no camera %d", number)}
			}
			answer = cameras[number-1].Source
		} else if _, err := os.Stat(answer); err == nil {
			answer = fullPath(answer) // the service has another working folder
		}
		a.Camera.Source, a.Camera.PasswordFile, a.cameraPassword = answer, "", ""
	}
	if err := a.Validate(); err != nil {
		return err
	}
	trial := a.Config
	if login, err := url.Parse(a.Camera.Source); err == nil && login.User != nil && !holdsPassword(config.Config{Camera: a.Camera}) {
		if typed := s.askSecret("Camera password", unchangedIf(a.Camera.PasswordFile != "" || a.cameraPassword != "")); typed != "" {
			a.cameraPassword = config.Secret(typed)
		}
		if a.cameraPassword != "" {
			login.User = url.UserPassword(login.User.Username(), string(a.cameraPassword))
			trial.Camera.Source, trial.Camera.PasswordFile = login.String(), ""
		}
	}
	return s.tryCamera(trial)
}

func fullPath(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func unchangedIf(known bool) string {
	if known {
		return "unchanged"
	}
	return ""
}

func (s *setup) tryCamera(trial config.Config) error {
	if err := mayOpenCamera(s.file, trial); err != nil || s.stopped() {
		s.tell("Not tried: %v", err)
		return nil
	}
	seen, err := film(s.ctx, trial)
	if err != nil {
		return err
	}
	if seen.sight != sensor.OK {
		return errors.New(pictureFixes[seen.sight.String()])
	}
	s.tell("%v.", seen)
	return s.checkServiceSees(trial.Camera.Source)
}

func (s *setup) checkServiceSees(file string) error {
	if s.account != nil && hiddenFromService(file) {
		return fmt.Errorf("the service cannot see %s: move it to /etc/snowface or /srv", file)
	}
	return nil
}

func (s *setup) askBroker(a *answers) error {
	m := &a.MQTT
	answer := s.ask("MQTT broker, such as homeassistant.local or mqtts://host, or none", cmp.Or(sensor.Redact(m.Broker), noneAnswer))
	if isNone(answer) || answer == "" && m.Broker == "" {
		m.Broker = ""
		return nil
	}
	broker, err := address.ParseBroker(cmp.Or(answer, m.Broker))
	if err != nil {
		return &config.Error{Err: err}
	}
	if m.Broker = broker.String(); !broker.TLS {
		m.CAFile, m.CertFile, m.KeyFile = "", "", ""
	}
	s.askBrokerLogin(m, broker)
	s.askDeviceID(a)
	if err := a.Validate(); err != nil {
		return err
	}
	try := func() error { return mqtt.Check(s.ctx, mqtt.Config{MQTT: *m, ID: a.DeviceID(s.file)}) }
	if s.stopped() {
		return nil
	}
	if err = try(); errors.Is(err, mqtt.ErrUntrusted) {
		s.tell("The broker's certificate is from a private authority.")
		if file := s.ask("File with that authority's certificate", ""); file != "" {
			m.CAFile = fullPath(file)
			err = cmp.Or(try(), s.checkServiceSees(m.CAFile))
		}
	}
	if err == nil {
		s.tell("%v works. The topics start with snowface/%s/.", broker, a.DeviceID(s.file))
	}
	return err
}

// askDeviceID leaves a derived id out of the file, so that a cloned card gets its own.
func (s *setup) askDeviceID(a *answers) {
	for {
		id := s.ask("Name of this device, such as hall", a.DeviceID(s.file))
		if err := address.ValidateID(id); id != "" && err != nil {
			s.tell("%v", err)
			continue
		}
		a.ID = cmp.Or(id, a.ID)
		return
	}
}

// askBrokerLogin asks for what the URL did not hold.
func (s *setup) askBrokerLogin(m *config.MQTT, broker address.Broker) {
	username := broker.Username
	if username == "" {
		username = cmp.Or(s.ask("User name, or none", cmp.Or(m.Username, noneAnswer)), m.Username)
	}
	if username == "" || isNone(username) {
		m.Username, m.Password, m.PasswordFile = "", "", ""
		return
	}
	m.Username = username
	password := broker.Password
	if password == "" {
		known, _ := m.ReadPassword() // an unreadable one is not offered
		password = s.askSecret("Password", unchangedIf(known != ""))
	}
	if password != "" {
		m.Password, m.PasswordFile = config.Secret(password), ""
	}
}

// askPin asks about the first output, and leaves any others alone.
func (s *setup) askPin(a *answers) error {
	if len(a.Pins) == 0 {
		a.Pins = []config.Pin{config.DefaultPin()}
	}
	pin := &a.Pins[0]
	answer := s.ask(fmt.Sprintf("Pin that follows %s, such as GPIO17, or none", pin.Follow), cmp.Or(pin.Pin, noneAnswer))
	if pin.Pin = cmp.Or(answer, pin.Pin); pin.Pin == "" || isNone(pin.Pin) {
		a.Pins = append([]config.Pin(nil), a.Pins[1:]...)
		return nil
	}
	if err := a.Validate(); err != nil {
		return err
	}
	pin.ActiveLow = s.confirm("Is it active-low, as most relay boards are?", pin.ActiveLow)
	if s.stopped() {
		return nil
	}
	wire := a.Hardware().Outputs[0].Wire
	if err := s.tryPin(wire); err != nil {
		return fmt.Errorf("%v: %w", wire, err)
	}
	if advice, _ := bootAdvice(s.root, wire); advice != "" {
		s.tell("%s", advice)
	}
	return nil
}

func (s *setup) tryPin(wire hw.Wire) error {
	line, err := s.pins.Output(wire)
	if err != nil {
		return err
	}
	defer line.Close()
	s.tell("%v is free, and is now off.", wire)
	if !s.confirm("Switch it on for a second?", false) { // it may work a door or a heater
		return nil
	}
	err = line.Set(true)
	select {
	case <-time.After(time.Second):
	case <-s.ctx.Done():
	}
	if err := errors.Join(err, line.Set(false)); err != nil {
		return err
	}
	if !s.confirm("Did it come on, and go off again?", true) {
		return errors.New("if it did the opposite, change the answer about active-low; if it did nothing, check the wiring, and that this is the GPIO number and not the position on the header")
	}
	return nil
}

func (s *setup) askPage(a *answers) error {
	page := &a.Web
	known, _ := page.ReadPassword() // an unreadable one is not offered
	s.say("The aiming page shows the camera. With a password, phones on your network can open it.")
	password := s.askSecret("Page password, or none", cmp.Or(unchangedIf(known != ""), noneAnswer))
	host, port, _ := net.SplitHostPort(cmp.Or(page.Listen, config.Default().Web.Listen)) // checked by Load
	switch {
	case s.stopped():
		return nil
	case isNone(password):
		*page = config.Web{Listen: net.JoinHostPort("127.0.0.1", port)}
	case password != "":
		if s.askSecret("The same again", "") != password {
			return &config.Error{Err: errors.New("the two passwords differ")}
		}
		if onThisMachineOnly(host) {
			host = ""
		}
		*page = config.Web{Listen: net.JoinHostPort(host, port), Password: config.Secret(password)}
	case page.Listen == "":
		s.tell("The page stays off.")
		return nil
	}
	return s.tryPage(a)
}

func onThisMachineOnly(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (s *setup) tryPage(a *answers) error {
	host, port, _ := net.SplitHostPort(a.Web.Listen)
	for err := tryListening(a.Web.Listen); err != nil && !s.serviceRuns(); err = tryListening(a.Web.Listen) {
		s.tell("%v", err)
		other := s.ask("Another port", "keep "+port)
		if other == "" {
			break
		}
		port, a.Web.Listen = other, net.JoinHostPort(host, other)
	}
	if err := a.Validate(); err != nil {
		return err
	}
	reach := "for your network; any user name will do"
	if onThisMachineOnly(host) {
		reach = "for this machine only"
	} else if name, err := os.Hostname(); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		host = name + ".local"
	}
	s.tell("The page will be at http://%s/, %s.", net.JoinHostPort(host, port), reach)
	return nil
}
