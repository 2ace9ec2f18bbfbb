package config

import (
	"testing"
	"testing/fstest"

	"snowface/daemon/mqtt/address"
)

func TestDeviceIDDiffersBetweenClonesAndInstances(t *testing.T) {
	clone := func(serial, mac, host string) fstest.MapFS {
		return fstest.MapFS{
			"etc/machine-id":                             {Data: []byte("same on every clone\n")},
			"proc/sys/kernel/hostname":                   {Data: []byte(host)},
			"sys/firmware/devicetree/base/serial-number": {Data: []byte(serial + "\x00")},
			"sys/class/net/eth0/device":                  {},
			"sys/class/net/eth0/addr_assign_type":        {Data: []byte("0\n")},
			"sys/class/net/eth0/address":                 {Data: []byte(mac)},
		}
	}
	ids := []string{
		deriveID(clone("10000000a1", "", "pi"), DefaultPath),
		deriveID(clone("10000000a2", "", "pi"), DefaultPath),
		deriveID(clone("10000000a1", "", "pi"), "/etc/snowface/front door.yaml"),
		deriveID(clone("10000000a1", "", "pi"), "/home/pi/snowface.yaml"),
		deriveID(clone("0000", "b8:27:eb:00:00:01", "pi"), DefaultPath),
		deriveID(clone("0000", "b8:27:eb:00:00:02", "pi"), DefaultPath),
	}
	seen := map[string]bool{}
	for _, id := range ids {
		if err := address.ValidateID(id); err != nil || seen[id] {
			t.Errorf("%s in %v: %v", id, ids, err)
		}
		seen[id] = true
	}
	if renamed := deriveID(clone("10000000a1", "b8:27:eb:00:00:09", "mirror"), DefaultPath); renamed != ids[0] {
		t.Errorf("a new host name and network card turned %s into %s", ids[0], renamed)
	}
}
