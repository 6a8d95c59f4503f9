package __firmcov.runner;

/** How a test or a fixture ended. */
final class Outcome {
    static final Outcome PASSED = new Outcome("passed", "");
    static final Outcome SKIPPED = new Outcome("skipped", "");

    private static final int LONGEST_MESSAGE = 2000;

    final String status;
    final String message;

    private Outcome(String status, String message) {
        this.status = status;
        this.message = message;
    }

    static Outcome failed(Throwable cause) {
        return new Outcome("failed", describe(cause));
    }

    /** The test failed, and its framework is about to try it again. */
    static Outcome retried(Throwable cause) {
        return new Outcome("retried", describe(cause));
    }

    boolean isFailure() {
        return status.equals("failed");
    }

    private static String describe(Throwable cause) {
        String message;
        try {
            message = String.valueOf(cause);
        } catch (RuntimeException unprintable) {
            message = null;
        }
        if (message == null) {
            return cause.getClass().getName();
        }
        return message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
    }
}
