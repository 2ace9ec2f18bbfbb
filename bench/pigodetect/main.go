// Command pigodetect does the job of snowface detect with pigo, reading images
// as pigo's README does.
//
// Usage: pigodetect CASCADE MINFACE IMAGE...
package main

import (
	"fmt"
	"image"
	"log"
	"os"
	"strconv"

	pigo "github.com/esimov/pigo/core"

	"snowface/bench/contest"
)

func main() {
	minFace, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	detect, err := contest.Pigo(os.Args[1], minFace)
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range os.Args[3:] {
		picture, err := pigo.GetImage(path)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path, detect(&image.Gray{Pix: pigo.RgbToGrayscale(picture), Stride: picture.Rect.Dx(), Rect: picture.Rect}))
	}
}
