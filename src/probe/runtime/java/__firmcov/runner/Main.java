package __firmcov.runner;

import __firmcov.Hits;
import java.io.File;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stands in for the main class of the build tool's test JVM. Its arguments are the plan and the journal. */
public final class Main {
    private static final List<AutoCloseable> OPEN = new ArrayList<>();

    private Main() {}

    /** Ends the JVM, whatever threads the tests have left running. */
    public static void main(String[] arguments) {
        PrintStream errors = System.err;
        try {
            run(new Plan(new File(arguments[0])), new Journal(new File(arguments[1])));
        } catch (Throwable cause) {
            cause.printStackTrace(errors);
            System.exit(1);
        }
        System.exit(0);
    }

    private static void run(Plan plan, Journal journal) throws Exception {
        System.setProperty(Hits.RECORDING, "true");
        boolean isRecording = Hits.isRecording();
        System.clearProperty(Hits.RECORDING);
        if (!isRecording) {
            throw new IllegalStateException("firmcov cannot map its file of hits");
        }
        plan.pairs("property").forEach(System::setProperty);
        Framework framework = load(plan.one("framework"), plan, journal);
        if (plan.has("ordered")) {
            runInOrder(framework, plan.all("class"), plan.all("only"));
        } else {
            framework.run(plan.all("class"));
        }
        for (AutoCloseable resource : OPEN) {
            resource.close();
        }
        journal.done();
    }

    private static void runInOrder(Framework framework, List<String> classes, List<String> order) throws Exception {
        // A test's own class goes first. Others are searched only for what is nested, inherited or in a suite.
        Set<String> candidates = new LinkedHashSet<>();
        order.forEach(id -> candidates.add(Case.classOf(id)));
        candidates.retainAll(new LinkedHashSet<>(classes));
        candidates.addAll(classes);
        Map<String, String> homes = new HashMap<>();
        for (String candidate : candidates) {
            if (homes.size() < order.size()) {
                framework.discover(candidate).forEach(test -> homes.putIfAbsent(test.id, candidate));
            }
        }
        List<String> found = new ArrayList<>(order);
        found.retainAll(homes.keySet());
        for (int start = 0, end = 1; end <= found.size(); end++) {
            String first = found.get(start);
            if (end == found.size()
                    || !Case.classOf(found.get(end)).equals(Case.classOf(first))
                    || !homes.get(found.get(end)).equals(homes.get(first))) {
                framework.runInOrder(homes.get(first), found.subList(start, end));
                start = end;
            }
        }
    }

    /** By name, since only the frameworks that the project has can be compiled. */
    static Framework load(String name, Plan plan, Journal journal) throws ReflectiveOperationException {
        Class<?> type = Class.forName("__firmcov.runner." + name);
        return (Framework) type.getDeclaredConstructor(Plan.class, Journal.class).newInstance(plan, journal);
    }

    static void closeAtEnd(AutoCloseable resource) {
        OPEN.add(resource);
    }

    static boolean isPresent(String className) {
        try {
            classNamed(className);
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    /** Loads a class and leaves its static initialiser for later. */
    static Class<?> classNamed(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Main.class.getClassLoader());
    }
}
