package __firmcov.maven;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The configuration of a plugin's goal that is about to run, with all that it inherits. */
final class Mojo {
    private final Any execution;
    private final Any configuration;
    private final Any evaluator;

    Mojo(Any session, Any execution) {
        this.execution = execution;
        configuration = execution.call("getConfiguration");
        evaluator = session.create(
                "org.apache.maven.plugin.PluginParameterExpressionEvaluator", session.value, execution.value);
    }

    String get(String name) {
        return valueOf(configuration.call("getChild", name));
    }

    List<String> list(String name) {
        List<String> values = new ArrayList<>();
        children(name).forEach(child -> values.add(valueOf(child)));
        return values;
    }

    Map<String, String> map(String name) {
        Map<String, String> values = new LinkedHashMap<>();
        children(name).forEach(child -> values.put(child.call("getName").text(), valueOf(child)));
        return values;
    }

    /** Does nothing if this version of the plugin lacks the parameter. */
    void set(String name, String value) {
        replace(name).call("setValue", value);
    }

    void set(String name, List<String> values) {
        Any list = replace(name);
        for (String value : values) {
            Any item = element("arg");
            item.call("setValue", value);
            list.call("addChild", item.value);
        }
    }

    void remove(String name) {
        remove(configuration, name);
    }

    void remove(String name, String key) {
        remove(configuration.call("getChild", name), key);
    }

    /** Maven 4 hands out a copy of the configuration. */
    void save() {
        execution.call("setConfiguration", configuration.value);
    }

    private static void remove(Any parent, String name) {
        List<Any> children = parent.call("getChildren").items();
        for (int at = children.size() - 1; at >= 0; at--) {
            if (children.get(at).call("getName").text().equals(name)) {
                parent.call("removeChild", at);
            }
        }
    }

    private Any replace(String name) {
        if (execution.call("getMojoDescriptor").call("getParameterMap").call("get", name).value == null) {
            return new Any(null);
        }
        remove(name);
        configuration.call("addChild", element(name).value);
        return configuration.call("getChild", name);
    }

    private Any element(String name) {
        return configuration.create(configuration.value.getClass().getName(), name);
    }

    private List<Any> children(String name) {
        return configuration.call("getChild", name).call("getChildren").items();
    }

    private String valueOf(Any element) {
        String value = evaluator.call("evaluate", element.call("getValue").text()).text();
        String fallback = element.call("getAttribute", "default-value").text();
        return value.isEmpty() ? evaluator.call("evaluate", fallback).text() : value;
    }
}
