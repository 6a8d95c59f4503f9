package __firmcov.maven;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** Takes out of a build what would reject probed sources, or let them leave the sandbox. */
final class Plugins {
    /** Plugins that judge or reformat sources, measure coverage, or write outside the build. */
    private static final Pattern UNWANTED_PLUGIN = Pattern.compile("(.*-)?("
            + "checkstyle|pmd|spotbugs|findbugs|rat|license|enforcer|spotless|fmt|formatter|format"
            + "|javaformat|googleformatter|prettier|impsort|sortpom|tidy|rewrite|editorconfig"
            + "|sniffer|forbiddenapis|modernizer|japicmp|revapi|clirr|cobertura|clover|pitest"
            + "|javadoc|githook|hook|hooks|deploy|publishing|staging|gpg"
            + ")(-.*)?");
    private static final Pattern UNWANTED_GOAL = Pattern.compile("check|enforce|lint|format");
    private static final Pattern UNWANTED_ARGUMENT =
            Pattern.compile("(?s)-Werror|-Xplugin:\\s*(ErrorProne|NullAway).*|-Xep.*");

    private Plugins() {}

    static void dropAll(Reflected project) {
        dropGoals(project, (plugin, goal) -> true);
    }

    static void dropUnwanted(Reflected project) {
        dropGoals(project, Plugins::isUnwanted);
        for (Reflected plugin : project.call("getBuildPlugins").items()) {
            if (plugin.call("getArtifactId").text().equals("maven-compiler-plugin")) {
                dropErrorProne(plugin);
            }
        }
    }

    /** Probed code breaks rules of style, and every error is wanted at once. */
    static void relaxCompiler(Mojo compiler) {
        compiler.set("failOnWarning", "false");
        compiler.remove("compilerArguments", "Werror");

        String argument = compiler.get("compilerArgument");
        if (UNWANTED_ARGUMENT.matcher(argument).matches()) {
            compiler.remove("compilerArgument");
        } else if (argument.contains("-Werror")) {
            compiler.set("compilerArgument", argument.replace("-Werror", "").trim());
        }

        List<String> arguments = compiler.list("compilerArgs");
        arguments.removeIf(one -> one.isEmpty() || UNWANTED_ARGUMENT.matcher(one).matches());
        if (compiler.get("compilerId").startsWith("javac")) {
            compiler.set("compilerId", "javac");
            arguments.add("-Xmaxerrs");
            arguments.add("100000");
        }
        compiler.set("compilerArgs", arguments);
    }

    private static boolean isUnwanted(String plugin, String goal) {
        if (plugin.equals("jacoco-maven-plugin")) {
            // This goal stays, and is skipped, so that it defines the property for argLine.
            return !goal.startsWith("prepare-agent");
        }
        if (plugin.equals("maven-install-plugin")) {
            // Other builds would take the probed jar from the user's repository.
            return goal.equals("install");
        }
        return UNWANTED_PLUGIN.matcher(plugin).matches() || UNWANTED_GOAL.matcher(goal).matches();
    }

    private static void dropGoals(Reflected project, BiPredicate<String, String> isDropped) {
        for (Reflected plugin : project.call("getBuildPlugins").items()) {
            String name = plugin.call("getArtifactId").text();
            List<Object> keptExecutions = new ArrayList<>();
            for (Reflected execution : plugin.call("getExecutions").items()) {
                List<String> goals = execution.call("getGoals").texts();
                goals.removeIf(goal -> isDropped.test(name, goal));
                execution.call("setGoals", goals);
                if (!goals.isEmpty()) {
                    keptExecutions.add(execution.value);
                }
            }
            plugin.call("setExecutions", keptExecutions);
            plugin.call("flushExecutionMap");
        }
    }

    /** Its older versions bring their own javac. */
    private static void dropErrorProne(Reflected compilerPlugin) {
        List<Object> kept = new ArrayList<>();
        for (Reflected dependency : compilerPlugin.call("getDependencies").items()) {
            if (!dependency.call("getArtifactId").text().matches(".*error_?prone.*")) {
                kept.add(dependency.value);
            }
        }
        compilerPlugin.call("setDependencies", kept);
    }
}
