package __firmcov.runner;

import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.testng.IMethodInstance;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.xml.XmlTest;

/** The test methods of one TestNG {@code <test>}, and which of them depend on which. */
final class TestNgMethods {
    final List<IMethodInstance> all;
    final XmlTest xmlTest;

    private final Map<String, List<IMethodInstance>> byName = new HashMap<>();
    private final Map<String, List<IMethodInstance>> byGroup = new HashMap<>();
    /** From the suite file: for a group, the groups that it depends on, parted by spaces. */
    private final Map<String, String> groupDependencies;

    TestNgMethods(List<IMethodInstance> all, ITestContext context) {
        this.all = new ArrayList<>(all);
        if (!hasProjectsOwnInterceptor(context)) {
            // TestNG 7 heeds priorities only while no interceptor is there, and firmcov adds one.
            this.all.sort(Comparator.comparingInt(test -> test.getMethod().getPriority()));
        }
        xmlTest = context.getCurrentXmlTest();
        groupDependencies = xmlTest.getXmlDependencyGroups();
        for (IMethodInstance test : all) {
            ITestNGMethod method = test.getMethod();
            byName.computeIfAbsent(method.getMethodName(), absent -> new ArrayList<>()).add(test);
            for (String group : method.getGroups()) {
                byGroup.computeIfAbsent(group, absent -> new ArrayList<>()).add(test);
            }
        }
    }

    /** Beside TestNG's built-in one and firmcov's. */
    private static boolean hasProjectsOwnInterceptor(ITestContext context) {
        try {
            Field field = context.getClass().getDeclaredField("m_methodInterceptors");
            field.setAccessible(true);
            return new HashSet<>((Collection<?>) field.get(context)).size() > 2;
        } catch (ReflectiveOperationException | RuntimeException unknown) {
            return false;
        }
    }

    static FoundTest found(ITestNGMethod method) {
        Class<?> testClass = method.getTestClass().getRealClass();
        return new FoundTest(testClass.getName(), method.getMethodName());
    }

    /** The tests, followed by all that they depend on: TestNG refuses a test without those. */
    Set<IMethodInstance> withDependencies(Collection<IMethodInstance> tests) {
        Set<IMethodInstance> needed = new LinkedHashSet<>(tests);
        Deque<IMethodInstance> waiting = new ArrayDeque<>(tests);
        while (!waiting.isEmpty()) {
            for (IMethodInstance dependency : dependenciesOf(waiting.pop().getMethod())) {
                if (needed.add(dependency)) {
                    waiting.add(dependency);
                }
            }
        }
        return needed;
    }

    /** Only the direct ones. */
    List<IMethodInstance> dependenciesOf(ITestNGMethod test) {
        List<IMethodInstance> dependencies = new ArrayList<>();
        for (String qualified : test.getMethodsDependedUpon()) {
            String name = qualified.substring(qualified.lastIndexOf('.') + 1);
            for (IMethodInstance other : matching(byName, name)) {
                if (isMeant(other.getMethod(), qualified, test)) {
                    dependencies.add(other);
                }
            }
        }

        List<String> groups = new ArrayList<>(Arrays.asList(test.getGroupsDependedUpon()));
        for (String own : test.getGroups()) {
            if (groupDependencies.containsKey(own)) {
                Collections.addAll(groups, groupDependencies.get(own).trim().split("\\s+"));
            }
        }
        groups.forEach(group -> dependencies.addAll(matching(byGroup, group)));
        return dependencies;
    }

    private static boolean isMeant(ITestNGMethod other, String qualified, ITestNGMethod test) {
        String owner = qualified.substring(0, Math.max(0, qualified.lastIndexOf('.')));
        Class<?> otherClass = other.getTestClass().getRealClass();
        return otherClass == test.getTestClass().getRealClass()
                || otherClass.getName().equals(owner);
    }

    /** TestNG takes a name for a regular expression. Most are plain, and need no search. */
    private static List<IMethodInstance> matching(
            Map<String, List<IMethodInstance>> index, String pattern) {
        if (index.containsKey(pattern)) {
            return index.get(pattern);
        }
        // The dot of ".*" was taken for the end of a class name.
        String regex = pattern.startsWith("*") ? "." + pattern : pattern;
        List<IMethodInstance> tests = new ArrayList<>();
        index.forEach((name, named) -> {
            if (name.matches(regex)) {
                tests.addAll(named);
            }
        });
        return tests;
    }
}
