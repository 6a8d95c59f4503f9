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

/** What this JVM is to run: the build's settings, and firmcov's choice among the build's tests. */
final class Plan {
    /** The values of each record, by its name. */
    private final Map<String, List<List<String>>> records = new HashMap<>();
    /** Ids and keys. */
    private final Set<String> skipped;
    /** Ids; null for all tests. */
    private Set<String> only;

    Plan(File file) throws IOException {
        for (String[] fields : Records.read(file)) {
            List<String> values = Arrays.asList(fields).subList(1, fields.length);
            records.computeIfAbsent(fields[0], name -> new ArrayList<>()).add(values);
        }
        skipped = new HashSet<>(all("skip"));
        only = has("only") ? new HashSet<>(all("only")) : null;
    }

    boolean has(String name) {
        return records.containsKey(name);
    }

    String one(String name) {
        return all(name).get(0);
    }

    /** The values of all records of this name. */
    List<String> all(String name) {
        List<String> values = new ArrayList<>();
        each(name).forEach(values::addAll);
        return values;
    }

    /** For records that hold a key and a value. */
    Map<String, String> pairs(String name) {
        Map<String, String> pairs = new LinkedHashMap<>();
        each(name).forEach(pair -> pairs.put(pair.get(0), pair.get(1)));
        return pairs;
    }

    List<List<String>> each(String name) {
        return records.getOrDefault(name, Collections.emptyList());
    }

    /** Whether firmcov wants the test. The build's own filters are applied apart from this. */
    boolean selects(FoundTest test) {
        if (skipped.contains(test.id) || skipped.contains(test.key)) {
            return false;
        }
        return only == null || only.contains(test.id);
    }

    boolean selectsAll() {
        return only == null && skipped.isEmpty();
    }

    /** Null for all tests. */
    Set<String> only() {
        return only;
    }

    void selectOnly(Set<String> ids) {
        only = ids;
    }

    /** Makes those of the build's own listeners that are of this type. */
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
