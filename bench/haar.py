"""Find faces with OpenCV's Haar cascade, on one thread.

Usage: haar.py MINFACE IMAGE...
Prints the CPU seconds that detection alone took, over all the images.
"""

import sys
import time

import cv2

CASCADE = "/usr/share/opencv4/haarcascades/haarcascade_frontalface_alt2.xml"


def main(min_face: int, paths: list[str]) -> None:
    cv2.setNumThreads(1)
    cv2.ocl.setUseOpenCL(False)
    cascade = cv2.CascadeClassifier(CASCADE)
    seconds = 0.0
    for path in paths:
        image = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
        if image is None:
            sys.exit(f"cannot read {path}")
        start = time.process_time()
        cascade.detectMultiScale(image, scaleFactor=1.1, minSize=(min_face, min_face))
        seconds += time.process_time() - start
    print(seconds)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
