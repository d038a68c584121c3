def curve_mix(conditions, settling):
    from wampimuk.theories.mixes.hearing_mix import hearing_mix

    return hearing_mix(conditions, 1, False)
