#!/bin/sh
# Stands in for `ar` and `lib.exe` in `cargo xtask cross-check`. Build scripts expect the archive to exist, but a
# type check never reads it, so it is left empty.
for argument in "$@"; do
    case "$argument" in
        *.a | *.lib)
            : > "${argument#-out:}"
            exit
            ;;
    esac
done
