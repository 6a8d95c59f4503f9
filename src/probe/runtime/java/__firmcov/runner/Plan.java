package __firmcov.runner;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What this JVM is to run: the build's settings, and firmcov's choice among the tests. */
final class Plan {
    private final Map<String, List<List<String>>> records = new HashMap<>();
    private final Set<String> only;
    private final Set<String> skipped;
    private final Object surefireFilter;

    Plan(File file) throws IOException, ReflectiveOperationException {
        for (String[] fields : Records.read(file)) {
            List<String> values = Arrays.asList(fields).subList(1, fields.length);
            records.computeIfAbsent(fields[0], name -> new ArrayList<>()).add(values);
        }
        only = has("only") ? new HashSet<>(all("only")) : null;
        skipped = new HashSet<>(all("skip"));
        surefireFilter = has("surefire-filter") ? surefireFilter(one("surefire-filter")) : null;
    }

    boolean has(String name) {
        return records.containsKey(name);
    }

    String one(String name) {
        return all(name).get(0);
    }

    List<String> all(String name) {
        List<String> values = new ArrayList<>();
        each(name).forEach(values::addAll);
        return values;
    }

    Map<String, String> pairs(String name) {
        Map<String, String> pairs = new LinkedHashMap<>();
        each(name).forEach(pair -> pairs.put(pair.get(0), pair.get(1)));
        return pairs;
    }

    private List<List<String>> each(String name) {
        return records.getOrDefault(name, Collections.emptyList());
    }

    boolean selects(Case test) {
        if (skipped.contains(test.id) || skipped.contains(test.key) || (only != null && !only.contains(test.id))) {
            return false;
        }
        for (List<String> shard : each("shard")) {
            long hash = (one("module") + ":" + test.id).hashCode();
            if (Math.floorMod(hash, Long.parseLong(shard.get(1))) != Long.parseLong(shard.get(0))) {
                return false;
            }
        }
        return passesSurefireFilter(test)
                && each("gradle-include").stream().allMatch(patterns -> matchesAny(patterns, test))
                && !matchesAny(all("gradle-exclude"), test);
    }

    /** Surefire's own reading of {@code -Dtest}. Before 2.19 it has none, and the list of classes must do. */
    private static Object surefireFilter(String patterns) throws ReflectiveOperationException {
        for (String api : new String[] {"org.apache.maven.surefire.api", "org.apache.maven.surefire"}) {
            if (Main.isPresent(api + ".testset.TestListResolver")) {
                Class<?> resolver = Class.forName(api + ".testset.TestListResolver");
                Object filter = resolver.getConstructor(String.class).newInstance(patterns);
                return (Boolean) resolver.getMethod("hasMethodPatterns").invoke(filter) ? filter : null;
            }
        }
        return null;
    }

    private boolean passesSurefireFilter(Case test) {
        try {
            return surefireFilter == null
                    || (Boolean) surefireFilter.getClass().getMethod("shouldRun", String.class, String.class)
                            .invoke(surefireFilter, test.className.replace('.', '/') + ".class", test.method);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(cause);
        }
    }

    /** Gradle's patterns name a class or a method, without the package if they begin with a capital. */
    private static boolean matchesAny(List<String> patterns, Case test) {
        for (String pattern : patterns) {
            boolean isSimple = !pattern.isEmpty() && Character.isUpperCase(pattern.charAt(0));
            String className = test.className.substring(isSimple ? test.className.lastIndexOf('.') + 1 : 0);
            String regex = Pattern.quote(pattern).replace("*", "\\E.*\\Q");
            if (className.matches(regex + "(\\$.*)?") || (className + "." + test.method).matches(regex)) {
                return true;
            }
        }
        return false;
    }

    /** The build's own listeners that are of this type. */
    <T> List<T> listeners(Class<T> type) throws ReflectiveOperationException {
        List<T> listeners = new ArrayList<>();
        for (String name : all("listener")) {
            Class<?> listener = Class.forName(name);
            if (type.isAssignableFrom(listener)) {
                listeners.add(type.cast(listener.getConstructor().newInstance()));
            }
        }
        return listeners;
    }
}
