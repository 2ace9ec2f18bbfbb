package model_test

import (
	"fmt"
	"log"

	"snowface/internal/scene"
	"snowface/model"
)

func Example() {
	frame := scene.Astronaut().Gray // any *image.Gray

	m, err := model.Default()
	if err != nil {
		log.Fatal(err)
	}
	detector, err := model.NewDetector(m, model.DefaultOptions(640, 512))
	if err != nil {
		log.Fatal(err)
	}
	faces, err := detector.Detect(frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(faces), "face")
	// Output: 1 face
}
