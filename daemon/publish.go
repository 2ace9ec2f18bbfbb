package daemon

import (
	"slices"

	"snowface/daemon/mqtt"
	"snowface/daemon/presence"
	"snowface/hw"
	"snowface/sensor"
)

// publish hands the tracker's state to every output, the pins first. None of them waits.
func (l *loop) publish(changes presence.Changes) {
	room := l.tracker.State()
	l.areas = append(l.areas[:0], hw.Area{Present: room.Present, Count: room.Count})
	for _, zone := range room.Zones {
		l.areas = append(l.areas, hw.Area{Zone: zone.Name, Present: zone.Present, Count: zone.Count})
	}
	l.panel.Update(hw.State{Sight: l.pinSight(), Areas: l.areas})
	if arrived(changes) {
		l.panel.Arrived("")
	}
	for _, zone := range changes.Entered {
		l.panel.Arrived(zone)
	}

	l.broker.Update(room, mqtt.Health{
		Enabled: l.enabled, Camera: l.online, Picture: l.sight.String(),
		Threshold: l.settings.Detector.Threshold, FPS: l.rate.perSecond, Dropped: int64(l.cameraStatus().Dropped),
	})
	l.page.Publish(room, changes.Events)
	for _, event := range changes.Events {
		l.broker.Event(event)
		l.reporter.event(event)
		signal(l.eventful)
	}
}

func (l *loop) pinSight() hw.Sight {
	switch {
	case l.shut:
		return hw.Private
	case l.tracker.State().Seeing:
		return hw.Seeing
	case l.lost || l.online && l.sight != sensor.OK:
		return hw.Blind
	}
	return hw.Starting
}

func arrived(changes presence.Changes) bool {
	return slices.ContainsFunc(changes.Events, func(e presence.Event) bool { return e.Type == presence.Arrived })
}
