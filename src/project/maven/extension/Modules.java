package __firmcov.maven;

import __firmcov.runner.Records;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Reports where a module's sources and output lie. */
final class Modules {
    private static final String COMPILER = "maven-compiler-plugin";

    private Modules() {}

    static void describe(Reflected project, Records report) {
        Reflected build = project.call("getBuild");
        report.add("module", project.call("getArtifactId").text());
        report.add("build-folder", build.call("getDirectory").text());
        report.add("classes-folder", build.call("getOutputDirectory").text());
        report.add("output-folder", build.call("getTestOutputDirectory").text());
        if (project.call("getPackaging").text().equals("pom")) {
            return;
        }

        Path base = Paths.get(project.call("getBasedir").text());
        for (String folder : sourceFolders(project)) {
            report.add("source-folder", base.resolve(folder));
        }
        String encoding = encoding(project);
        if (!encoding.isEmpty() && !encoding.contains("${")) {
            report.add("encoding", encoding);
        }
    }

    private static List<String> sourceFolders(Reflected project) {
        List<String> folders = new ArrayList<>();
        folders.add(project.call("getBuild").call("getSourceDirectory").text());

        List<Reflected> lists = parameters(project, COMPILER, "compile", "compileSourceRoots");
        lists.addAll(parameters(project, "build-helper-maven-plugin", "add-source", "sources"));
        for (Reflected list : lists) {
            folders.add(list.call("getValue").text());
            for (Reflected item : list.call("getChildren").items()) {
                folders.add(item.call("getValue").text());
            }
        }
        folders.removeIf(String::isEmpty);
        return folders;
    }

    private static String encoding(Reflected project) {
        Reflected properties = project.call("getProperties");
        String encoding = properties.call("get", "project.build.sourceEncoding").text();
        for (Reflected parameter : parameters(project, COMPILER, "compile", "encoding")) {
            String declared = parameter.call("getValue").text();
            if (!declared.isEmpty()) {
                encoding = declared;
            }
        }
        return encoding;
    }

    /** One parameter's element in each execution of a plugin's goal. */
    private static List<Reflected> parameters(
            Reflected project, String pluginName, String goal, String parameter) {
        List<Reflected> elements = new ArrayList<>();
        for (Reflected plugin : project.call("getBuildPlugins").items()) {
            if (!plugin.call("getArtifactId").text().equals(pluginName)) {
                continue;
            }
            for (Reflected execution : plugin.call("getExecutions").items()) {
                if (execution.call("getGoals").texts().contains(goal)) {
                    elements.add(execution.call("getConfiguration").call("getChild", parameter));
                }
            }
        }
        return elements;
    }
}
