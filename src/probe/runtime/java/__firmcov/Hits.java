package __firmcov;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.BitSet;

/**
 * Remembers which slots were hit.
 *
 * <p>The copy of this class that the runner loads keeps a byte for each slot in an array. Any other
 * copy, in a child JVM or an isolated class loader, writes to a mapped file, which outlasts its
 * process. Where no such file is named, as during the build, a hit does nothing.
 */
public final class Hits {
    /** Set while the runner loads its copy of this class. */
    public static final String RECORDING = "firmcov.recording";

    /** A byte a slot, in whole words, and then a word that says whether any is set. */
    private static final ByteBuffer SHARED = map();
    private static final int SLOTS = SHARED == null ? 0 : SHARED.capacity() - Long.BYTES;
    private static final boolean IS_RUNNERS_COPY = SLOTS > 0 && Boolean.getBoolean(RECORDING);
    private static final byte[] OWN = new byte[IS_RUNNERS_COPY ? SLOTS : 0];

    // Hits that were set aside when a static initialiser began or ended.
    private static final BitSet INSIDE = new BitSet();
    private static final BitSet OUTSIDE = new BitSet();
    private static int initialisers;

    private Hits() {}

    /** Once compiled this is one store, since the array and its length are constants. */
    public static void hit(int slot) {
        if (slot < OWN.length) {
            OWN[slot] = 1;
        } else if (slot < SLOTS) {
            share(slot);
        }
    }

    /** A hit that belongs to no test, whichever one is running. */
    public static synchronized void hitOutside(int slot) {
        if (slot < OWN.length) {
            OUTSIDE.set(slot);
        } else {
            hit(slot);
        }
    }

    /** Hits belong to no test until the matching {@link #leaveInitialiser}, or the test's end. */
    public static synchronized void enterInitialiser() {
        if (initialisers == 0) {
            drain(ByteBuffer.wrap(OWN), OWN.length, INSIDE);
        }
        initialisers++;
    }

    /** Ends what {@link #enterInitialiser} began. */
    public static synchronized void leaveInitialiser() {
        if (initialisers == 1) {
            drain(ByteBuffer.wrap(OWN), OWN.length, OUTSIDE);
        }
        initialisers = Math.max(0, initialisers - 1);
    }

    /** For the runner: moves the hits since the last call to one set or the other. */
    public static synchronized void take(BitSet inside, BitSet outside) {
        initialisers = 0;
        drain(ByteBuffer.wrap(OWN), OWN.length, inside);
        if (SLOTS > 0 && SHARED.get(SLOTS) != 0) {
            SHARED.put(SLOTS, (byte) 0);
            drain(SHARED, SLOTS, inside);
        }
        inside.or(INSIDE);
        INSIDE.clear();
        outside.or(OUTSIDE);
        OUTSIDE.clear();
    }

    private static void share(int slot) {
        if (SHARED.get(slot) == 0) {
            SHARED.put(slot, (byte) 1);
            SHARED.put(SLOTS, (byte) 1);
        }
    }

    /** Clears only the bytes that it saw set, so that no hit of another thread is lost. */
    private static void drain(ByteBuffer from, int length, BitSet to) {
        for (int word = 0; word < length; word += Long.BYTES) {
            if (from.getLong(word) != 0) {
                for (int slot = word; slot < word + Long.BYTES; slot++) {
                    if (from.get(slot) != 0) {
                        from.put(slot, (byte) 0);
                        to.set(slot);
                    }
                }
            }
        }
    }

    private static ByteBuffer map() {
        // Mapping fails on an interrupted thread, and the program may have interrupted this one.
        boolean interrupted = Thread.interrupted();
        try {
            String path = System.getenv("FIRMCOV_JVM_HITS");
            if (path == null) {
                return null;
            }
            try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
                return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length());
            }
        } catch (IOException | SecurityException unreachable) {
            // A probe must not change what the program does. The runner checks its own copy.
            return null;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** For the runner: whether hits are kept. */
    public static boolean isRecording() {
        return SHARED != null;
    }
}
