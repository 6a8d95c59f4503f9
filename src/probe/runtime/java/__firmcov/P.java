package __firmcov;

/** The probes: all that a probed source calls. Each ends in {@link Hits}. */
public final class P {
    private P() {}
}
