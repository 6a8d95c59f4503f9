package __firmcov.runner;

import java.util.Set;

/**
 * Records what the project's shutdown hooks run.
 *
 * <p>The JVM starts all hooks at once and doesn't say which they are. But each is a thread that
 * was made before this hook and wasn't running then, so this hook can wait for those.
 */
final class ShutdownHooks extends Thread {
    private static final long WRITING_INTERVAL_MILLISECONDS = 50;

    private final Journal journal;
    private final Thread exitingThread = Thread.currentThread();
    private final Set<Thread> runningBeforeExit = Thread.getAllStackTraces().keySet();

    private ShutdownHooks(Journal journal) {
        super("firmcov");
        this.journal = journal;
        setDaemon(true);
    }

    /** To be called by the thread that then ends the JVM. */
    static void recordAtExit(Journal journal) {
        // Java 8 doesn't wait for a hook if a test has left this thread interrupted.
        Thread.interrupted();
        Runtime.getRuntime().addShutdownHook(new ShutdownHooks(journal));
    }

    @Override
    public void run() {
        try {
            // It waits for the hooks once it has started them all.
            while (exitingThread.getState() != State.WAITING) {
                Thread.sleep(1);
            }
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                while (isHook(thread) && thread.isAlive()) {
                    thread.join(WRITING_INTERVAL_MILLISECONDS);
                    journal.writeHits();
                }
            }
        } catch (InterruptedException interruption) {
            interrupt();
        } finally {
            journal.writeHits();
        }
    }

    @SuppressWarnings("deprecation") // Java 8 has only getId.
    private boolean isHook(Thread thread) {
        return thread.getId() < getId() && !runningBeforeExit.contains(thread);
    }
}
