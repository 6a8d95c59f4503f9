package __firmcov.runner;

import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/**
 * Lends the drivers Surefire's own filters, so that they choose the tests that this very version
 * of Surefire would. Its provider is on the class path; it is made here, and never run.
 */
final class Surefire {
    private final Properties properties = new Properties();
    private final List<String> classes;
    private final Class<?> providerType;
    /** Surefire's reading of {@code -Dtest}; null before version 2.19. */
    private final Object testResolver;
    private Object provider;

    private Surefire(Plan plan) throws ReflectiveOperationException {
        properties.putAll(plan.pairs("surefire"));
        classes = plan.all("class");
        providerType = Classes.named(property("providerConfiguration"));
        testResolver = makeTestResolver(property("requestedTest"));
    }

    /** Null if the build tool is Gradle. */
    static Surefire of(Plan plan) throws ReflectiveOperationException {
        return plan.has("surefire") ? new Surefire(plan) : null;
    }

    /** Empty if it isn't set. */
    String property(String name) {
        return properties.getProperty(name, "").trim();
    }

    Properties properties() {
        return (Properties) properties.clone();
    }

    boolean isForJUnit3() {
        return providerType.getSimpleName().equals("JUnit3Provider");
    }

    /** Whether the provider is one of the two for JUnit 4, and not that for TestNG. */
    boolean isForJUnit4() {
        return providerType.getSimpleName().matches("JUnit4Provider|JUnitCoreProvider");
    }

    /** The resolver if {@code -Dtest} names methods, else null. */
    Object methodResolver() throws ReflectiveOperationException {
        if (testResolver == null) {
            return null;
        }
        Method hasMethodPatterns = testResolver.getClass().getMethod("hasMethodPatterns");
        return (Boolean) hasMethodPatterns.invoke(testResolver) ? testResolver : null;
    }

    /** Applies the methods that {@code -Dtest} names, for a provider with no filter to lend. */
    boolean selects(FoundTest test) {
        try {
            Object resolver = methodResolver();
            if (resolver == null) {
                return matchesOldPatterns(property("requestedTestMethod"), test);
            }
            String classFile = test.className.replace('.', '/') + ".class";
            return (Boolean) resolver.getClass().getMethod("shouldRun", String.class, String.class)
                    .invoke(resolver, classFile, test.method);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(cause);
        }
    }

    /** The value of the first of these fields that the provider has. */
    Object field(String... names) throws ReflectiveOperationException {
        for (String name : names) {
            for (Field field : providerType.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field.get(provider());
                }
            }
        }
        throw new NoSuchFieldException("firmcov cannot tell which tests " + providerType.getName()
                + " chooses, since it has no field " + names[0] + "; use Surefire 2.12.4 to 3.6");
    }

    /** Calls the first of these methods that the provider has. Null if it has none. */
    Object call(String... names) throws ReflectiveOperationException {
        for (String name : names) {
            for (Method method : providerType.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == 0) {
                    method.setAccessible(true);
                    return method.invoke(provider());
                }
            }
        }
        return null;
    }

    private Object provider() throws ReflectiveOperationException {
        if (provider == null) {
            Constructor<?> constructor = providerType.getConstructors()[0];
            InvocationHandler parameters = (proxy, getter, arguments) -> parameter(getter);
            provider = constructor.newInstance(Proxy.newProxyInstance(
                    providerType.getClassLoader(), constructor.getParameterTypes(), parameters));
        }
        return provider;
    }

    /** Answers for the provider's {@code ProviderParameters}. */
    private Object parameter(Method getter) throws ReflectiveOperationException {
        switch (getter.getName()) {
            case "getProviderProperties":
                return properties;
            case "getTestClassLoader":
                return Surefire.class.getClassLoader();
            case "getTestRequest":
                return makeTestRequest(getter.getReturnType());
            case "getScanResult":
                return makeScanResult(getter.getReturnType());
            case "isInsideFork":
                return false;
            case "getSkipAfterFailureCount":
                return 0;
            default:
                return null;
        }
    }

    private Object makeScanResult(Class<?> type) throws ReflectiveOperationException {
        Class<?> implementation = Classes.named(type.getPackage().getName() + ".DefaultScanResult");
        return implementation.getConstructor(List.class).newInstance(classes);
    }

    /** Its constructors differ by version, but each parameter can be told by its type. */
    private Object makeTestRequest(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> longest = type.getConstructors()[0];
        for (Constructor<?> constructor : type.getConstructors()) {
            if (constructor.getParameterCount() > longest.getParameterCount()) {
                longest = constructor;
            }
        }

        List<Object> arguments = new ArrayList<>();
        String nextText = "requestedTest";
        for (Class<?> parameter : longest.getParameterTypes()) {
            if (parameter == List.class) {
                arguments.add(new ArrayList<>());
            } else if (parameter == File.class) {
                arguments.add(new File("."));
            } else if (parameter == int.class) {
                arguments.add(0);
            } else if (parameter == String.class) {
                arguments.add(properties.getProperty(nextText));
                nextText = "requestedTestMethod";
            } else {
                arguments.add(testResolver);
            }
        }
        return longest.newInstance(arguments.toArray());
    }

    private static Object makeTestResolver(String patterns) throws ReflectiveOperationException {
        for (String api : new String[] {"api.testset", "testset"}) {
            String name = "org.apache.maven.surefire." + api + ".TestListResolver";
            if (Classes.exists(name)) {
                return Classes.named(name).getConstructor(String.class).newInstance(patterns);
            }
        }
        return null;
    }

    /** Before 2.19, the patterns are {@code one+two}, or {@code A#one+two,B#three}. */
    private static boolean matchesOldPatterns(String patterns, FoundTest test) {
        if (patterns.isEmpty()) {
            return true;
        }
        for (String pattern : patterns.split(",")) {
            String className = FoundTest.classOf(pattern);
            String methods = pattern.substring(pattern.indexOf('#') + 1);
            String regex = methods.replace("*", ".*").replace('?', '.').replace('+', '|');
            if (test.className.endsWith(className) && test.method.matches(regex)) {
                return true;
            }
        }
        return false;
    }
}
