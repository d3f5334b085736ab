Run `nomad service info pack-front` for the address of [[ meta "pack.name" . ]].
