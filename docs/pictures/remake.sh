#!/bin/sh
# Draws the manual's pictures again, from the explorer's screens on the built-in sample.
cd "$(dirname "$0")/../.." && INSTA_UPDATE=always cargo test --lib the_pictures_of_the_manual
