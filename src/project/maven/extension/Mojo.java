package __firmcov.maven;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The configuration of a plugin's goal that is about to run, with all that it inherits. */
final class Mojo {
    private final Reflected execution;
    private final Reflected configuration;
    private final Reflected evaluator;

    Mojo(Reflected session, Reflected execution) {
        this.execution = execution;
        configuration = execution.call("getConfiguration");
        evaluator = session.create(
                "org.apache.maven.plugin.PluginParameterExpressionEvaluator",
                session.value,
                execution.value);
    }

    String pluginVersion() {
        return execution.call("getVersion").text();
    }

    /** Empty if the parameter isn't set. */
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
        Reflected list = replace(name);
        for (String value : values) {
            Reflected item = element("arg");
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

    /** In the values of all parameters, however deep. */
    void replaceAll(Pattern pattern, String replacement) {
        replaceAll(configuration, pattern, replacement);
    }

    /** Maven 4 hands out a copy of the configuration. */
    void save() {
        execution.call("setConfiguration", configuration.value);
    }

    private static void replaceAll(Reflected element, Pattern pattern, String replacement) {
        String value = element.call("getValue").text();
        if (pattern.matcher(value).find()) {
            element.call("setValue", pattern.matcher(value).replaceAll(replacement));
        }
        for (Reflected child : element.call("getChildren").items()) {
            replaceAll(child, pattern, replacement);
        }
    }

    private static void remove(Reflected parent, String name) {
        List<Reflected> children = parent.call("getChildren").items();
        for (int at = children.size() - 1; at >= 0; at--) {
            if (children.get(at).call("getName").text().equals(name)) {
                parent.call("removeChild", at);
            }
        }
    }

    private Reflected replace(String name) {
        Reflected parameters = execution.call("getMojoDescriptor").call("getParameterMap");
        if (parameters.call("get", name).value == null) {
            return Reflected.NULL;
        }
        remove(name);
        configuration.call("addChild", element(name).value);
        return configuration.call("getChild", name);
    }

    private Reflected element(String name) {
        return configuration.create(configuration.value.getClass().getName(), name);
    }

    private List<Reflected> children(String name) {
        return configuration.call("getChild", name).call("getChildren").items();
    }

    private String valueOf(Reflected element) {
        String value = evaluator.call("evaluate", element.call("getValue").text()).text();
        String fallback = element.call("getAttribute", "default-value").text();
        return value.isEmpty() ? evaluator.call("evaluate", fallback).text() : value;
    }
}
