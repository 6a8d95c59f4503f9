package __firmcov.runner;

import __firmcov.Hits;
import java.io.File;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;

/** Stands in for the main class of the build tool's test JVM. */
public final class Main {
    private Main() {}

    /**
     * Takes the files of the plan and the journal. Ends the JVM, whatever threads the tests have
     * left running.
     */
    public static void main(String[] arguments) {
        PrintStream errors = System.err;
        try {
            Plan plan = new Plan(new File(arguments[0]));
            Journal journal = new Journal(new File(arguments[1]));
            run(plan, journal);
            ShutdownHooks.recordAtExit(journal);
        } catch (Throwable cause) {
            cause.printStackTrace(errors);
            System.exit(1);
        }
        System.exit(0);
    }

    private static void run(Plan plan, Journal journal) throws Exception {
        startRecording();
        plan.pairs("property").forEach(System::setProperty);

        Driver driver = Driver.load(plan.one("driver"), plan, journal);
        List<String> classes = plan.all("class");
        if (plan.has("bell")) {
            Trials.serve(driver, plan, journal);
        } else if (plan.has("list")) {
            list(driver, classes, journal);
        } else if (plan.has("list-if-threaded") && driver.mayUseThreads()) {
            classes = plan.all("list-if-threaded");
            list(driver, classes, journal);
        } else if (plan.has("ordered")) {
            Orders.run(driver, classes, plan.all("only"));
        } else {
            driver.run(classes);
            retryFailures(driver, plan, journal);
        }

        if (plan.has("survey")) {
            new Survey(driver, journal).inspect(classes);
        }
        driver.close();
        journal.done();
    }

    private static void list(Driver driver, List<String> classes, Journal journal)
            throws Exception {
        journal.beginListing();
        SpringContexts contexts = new SpringContexts();
        for (TestGroup group : driver.list(classes)) {
            journal.list(group, contexts);
        }
    }

    private static void startRecording() {
        System.setProperty(Hits.RECORDING, "true");
        boolean isRecording = Hits.isRecording();
        System.clearProperty(Hits.RECORDING);
        if (!isRecording) {
            throw new IllegalStateException("firmcov cannot map its file of hits");
        }
    }

    /** Surefire's {@code rerunFailingTestsCount}, which tries again in the same JVM. */
    private static void retryFailures(Driver driver, Plan plan, Journal journal) throws Exception {
        int retries = plan.has("retries") ? Integer.parseInt(plan.one("retries")) : 0;
        for (int retry = 0; retry < retries; retry++) {
            Set<String> failed = journal.beginRetries();
            if (failed.isEmpty()) {
                return;
            }
            plan.selectOnly(failed);
            driver.run(plan.all("class"));
        }
    }
}
