package __firmcov.runner;

import java.util.Map;
import java.util.Properties;
import org.testng.ITestNGListener;
import org.testng.TestNG;

/** Sets TestNG up as the build tool does. */
final class TestNgSettings {
    private static final String PROVIDER = "org.apache.maven.surefire.testng.";
    // The priorities that Surefire gives its selectors.
    private static final int GROUP_PRIORITY = 9999;
    private static final int METHOD_PRIORITY = 10000;

    private TestNgSettings() {}

    static void applyGradles(TestNG testNg, Plan plan) throws ReflectiveOperationException {
        if (plan.has("include-group")) {
            testNg.setGroups(String.join(",", plan.all("include-group")));
        }
        if (plan.has("exclude-group")) {
            testNg.setExcludedGroups(String.join(",", plan.all("exclude-group")));
        }
        Map<String, String> options = plan.pairs("testng-option");
        testNg.setPreserveOrder(Boolean.parseBoolean(options.get("preserveOrder")));
        testNg.setGroupByInstances(Boolean.parseBoolean(options.get("groupByInstances")));
        setConfigFailurePolicy(testNg, options.get("configFailurePolicy"));
        for (ITestNGListener listener : plan.listeners(ITestNGListener.class)) {
            testNg.addListener(listener);
        }
    }

    /** The setter takes text in older versions, and a constant in newer ones. */
    private static void setConfigFailurePolicy(TestNG testNg, String name)
            throws ReflectiveOperationException {
        Class<?> type = TestNG.class.getMethod("getConfigFailurePolicy").getReturnType();
        Object policy = name;
        if (type != String.class) {
            policy = type.getMethod("getValidPolicy", String.class).invoke(null, name);
        }
        TestNG.class.getMethod("setConfigFailurePolicy", type).invoke(testNg, policy);
    }

    /** Has Surefire's own configurator pass on the listeners, the object factory and the rest. */
    static void applySurefires(TestNG testNg, Surefire surefire)
            throws ReflectiveOperationException {
        Properties options = surefire.properties();
        options.remove("junit");
        options.remove("mixed");
        options.remove("suitethreadpoolsize");
        options.put("usedefaultlisteners", "false");

        String name = options.getProperty(
                "testng.configurator", PROVIDER + "conf.TestNGMapConfigurator");
        Class<?> configurator = Classes.named(name);
        configurator.getMethod("configure", TestNG.class, Map.class)
                .invoke(configurator.getConstructor().newInstance(), testNg, options);
    }

    /** Where there is no suite file, these apply Surefire's groups and {@code -Dtest}. */
    static void addSurefiresSelectors(TestNG testNg, Surefire surefire)
            throws ReflectiveOperationException {
        String groups = surefire.properties().getProperty("groups");
        String excludedGroups = surefire.properties().getProperty("excludegroups");
        if (groups != null || excludedGroups != null) {
            Class<?> selector = Classes.named(PROVIDER + "utils.GroupMatcherMethodSelector");
            selector.getMethod("setGroups", String.class, String.class)
                    .invoke(null, groups, excludedGroups);
            testNg.addMethodSelector(selector.getName(), GROUP_PRIORITY);
        }

        Class<?> selector = Classes.named(PROVIDER + "utils.MethodSelector");
        Object resolver = surefire.methodResolver();
        String oldPattern = surefire.property("requestedTestMethod");
        if (resolver != null) {
            selector.getMethod("setTestListResolver", resolver.getClass()).invoke(null, resolver);
            testNg.addMethodSelector(selector.getName(), METHOD_PRIORITY);
        } else if (!oldPattern.isEmpty()) {
            selector.getMethod("setMethodName", String.class).invoke(null, oldPattern);
            testNg.addMethodSelector(selector.getName(), METHOD_PRIORITY);
        }
    }
}
