// Command counter runs in an emulated machine whose clock counts instructions.
// Its last line is a JSON object with each contestant's mean count for a photo.
//
// Usage: counter [-no-neon] [-model FILE] CASCADE JPEG...
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"image"
	"log"
	"os"
	"syscall"

	"golang.org/x/sys/cpu"

	"snowface/bench/contest"
	"snowface/internal/imagefile"
	"snowface/model"
)

func main() {
	noNEON := flag.Bool("no-neon", false, "run as on a CPU without NEON")
	modelPath := flag.String("model", "", "model file instead of the built-in one")
	flag.Parse()
	if *noNEON && cpu.ARM.HasNEON {
		if os.Getenv("GODEBUG") != "" {
			log.Fatal("NEON cannot be turned off")
		}
		log.Fatal(syscall.Exec(os.Args[0], os.Args, []string{"GODEBUG=cpu.neon=off"}))
	}
	counts, err := count(*modelPath, flag.Arg(0), flag.Args()[1:])
	if err := errors.Join(err, json.NewEncoder(os.Stdout).Encode(counts)); err != nil {
		log.Fatal(err)
	}
}

func count(modelPath, cascade string, photos []string) (map[string]float64, error) {
	network, err := model.Load(modelPath)
	if err != nil {
		return nil, err
	}
	detectors, err := contest.Lineup(cascade, network, image.Pt(640, 640), model.DefaultMinFace)
	if err != nil {
		return nil, err
	}
	decoders := map[string]contest.Decoder{
		"image/jpeg": contest.StandardDecoder, "full": contest.LumaDecoder(1), "half": contest.LumaDecoder(2),
	}
	counts := map[string]float64{}
	add := func(name string, work func()) {
		counts[name] += float64(contest.CPUTime(work)) / float64(len(photos))
	}
	for _, photo := range photos {
		gray, err := imagefile.ReadGray(photo)
		if err != nil {
			return nil, err
		}
		for i, detect := range detectors {
			add(contest.Names[i], func() { detect(gray) })
		}
		frame, err := os.ReadFile(photo)
		for name, decode := range decoders {
			add(name, func() { err = errors.Join(err, decode(frame)) })
		}
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}
