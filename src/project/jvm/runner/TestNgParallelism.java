package __firmcov.runner;

import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.testng.ITestNGMethod;
import org.testng.annotations.Test;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Turns TestNG's threads off, and remembers what they would have run at once. */
final class TestNgParallelism {
    /** A file that names further files may leave it to those. */
    private static final Pattern PARALLEL_SUITE =
            Pattern.compile("parallel\\s*[=:]\\s*+[\"']?+(?!none|false)|suite-file");

    private final BuildThreads buildThreads;
    private final Map<XmlTest, String> modes = new IdentityHashMap<>();

    TestNgParallelism(BuildThreads buildThreads) {
        this.buildThreads = buildThreads;
    }

    /** Tells without starting TestNG, so it may say yes where the answer is no. */
    boolean mayBeEnabled(List<String> suiteFiles) throws IOException {
        for (String name : suiteFiles) {
            Path file = Paths.get(name);
            if (Files.isRegularFile(file)) {
                String text = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
                if (PARALLEL_SUITE.matcher(text).find()) {
                    return true;
                }
            }
        }
        return buildThreads.areAskedFor();
    }

    void turnOff(List<XmlSuite> suites) {
        for (XmlSuite suite : suites) {
            if (buildThreads.areAskedFor()) {
                suite.setParallel(XmlSuite.ParallelMode.getValidParallel(buildThreads.mode));
            }
            for (XmlTest test : suite.getTests()) {
                String mode = String.valueOf(test.getParallel()).toLowerCase(Locale.ROOT);
                modes.putIfAbsent(test, mode);
                test.setParallel(XmlSuite.ParallelMode.NONE);
            }
            suite.setParallel(XmlSuite.ParallelMode.NONE);
            suite.setDataProviderThreadCount(1);
            turnOff(suite.getChildSuites());
        }
    }

    Constraints of(ITestNGMethod method, XmlTest test) {
        Class<?> type = method.getTestClass().getRealClass();
        Constraints constraints = new Constraints(type.getName());
        String mode = modes.getOrDefault(test, "none");
        if (!mode.matches("tests|classes|instances|methods")) {
            return constraints;
        }

        constraints.threads = buildThreads.count > 0 ? buildThreads.count : test.getThreadCount();
        String suiteName = test.getSuite().getName();
        String testName = suiteName + "/" + test.getName();
        if (mode.equals("tests")) {
            constraints.turn = suiteName;
            constraints.strand = testName;
        } else {
            constraints.turn = testName;
            constraints.leavesClass = mode.equals("methods") && !isSingleThreaded(type);
        }
        return constraints;
    }

    private static boolean isSingleThreaded(Class<?> type) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            if (asksForOneThread(owner)) {
                return true;
            }
        }
        return Classes.methodsOf(type).stream().anyMatch(TestNgParallelism::asksForOneThread);
    }

    private static boolean asksForOneThread(AnnotatedElement element) {
        Test annotation = element.getAnnotation(Test.class);
        return annotation != null && annotation.singleThreaded();
    }
}
