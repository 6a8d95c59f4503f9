package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Has Surefire fork {@code java.sh}, which keeps the fork's arguments and runs no test. */
final class Forks {
    private final Records report;
    private final Path scratchFolder;
    /** Maven's container of components. */
    private final Reflected container;

    Forks(Records report, Path scratchFolder, Reflected container) {
        this.report = report;
        this.scratchFolder = scratchFolder;
        this.container = container;
    }

    void capture(Reflected session, Reflected project, Mojo surefire) throws IOException {
        Path java = testJvm(session, project, surefire);
        Path folder = Files.createTempDirectory(scratchFolder, "forks");
        Path script = writeFakeJdk(folder, java, surefire.pluginVersion());

        report.add("launch", project.call("getArtifactId").text());
        report.add("java", java).add("forks-folder", folder);
        if (surefire.get("reuseForks").equals("false")
                || surefire.get("forkMode").matches("always|pertest")) {
            report.add("isolates-classes");
        }
        surefire.list("excludedEnvironmentVariables").forEach(name -> report.add("unset", name));
        surefire.map("environmentVariables").forEach((key, value) -> report.add("set", key, value));

        // One fork for each provider, with all of the classes.
        surefire.set("jvm", script.toString());
        surefire.set("forkCount", "1");
        surefire.set("forkMode", "once");
        surefire.set("reuseForks", "true");
        surefire.set("useSystemClassLoader", "true");
        surefire.set("useManifestOnlyJar", "true");
        surefire.set("failIfNoTests", "false");
        surefire.set("failIfNoSpecifiedTests", "false");
        surefire.remove("forkNode");
        surefire.remove("parallel");
        surefire.remove("debugForkedProcess");
    }

    /** Surefire reads the JVM's version from the JDK's {@code release} file. Gives the script. */
    private static Path writeFakeJdk(Path folder, Path realJava, String surefireVersion)
            throws IOException {
        Path script = Files.createDirectory(folder.resolve("bin")).resolve("java");
        try (InputStream text = Forks.class.getResourceAsStream("/java.sh")) {
            Files.copy(text, script);
        }
        script.toFile().setExecutable(true);

        Files.write(folder.resolve("real"), realJava.toString().getBytes(Charset.defaultCharset()));
        Path release = realJava.resolve("../../release").normalize();
        if (Files.isRegularFile(release)) {
            Files.copy(release, folder.resolve("release"));
        }
        if (surefireVersion.startsWith("2.") || surefireVersion.startsWith("3.0.0-M")) {
            Files.createFile(folder.resolve("old"));
        }
        return script;
    }

    /** As Surefire chooses: its own setting, then a toolchain, then Maven's JVM. */
    private Path testJvm(Reflected session, Reflected project, Mojo surefire) {
        String java = surefire.get("jvm");
        if (java.isEmpty()) {
            java = toolchain(session, project, surefire).call("findTool", "java").text();
        }
        if (java.isEmpty()) {
            return Paths.get(System.getProperty("java.home"), "bin", "java");
        }
        return Paths.get(java).toAbsolutePath();
    }

    private Reflected toolchain(Reflected session, Reflected project, Mojo surefire) {
        Map<String, String> requirements = surefire.map("jdkToolchain");
        boolean hasPlugin = project.call("getBuildPlugins").items().stream()
                .anyMatch(plugin -> plugin.call("getArtifactId").text().contains("toolchain"));
        if (requirements.isEmpty() && !hasPlugin) {
            return Reflected.NULL;
        }

        Reflected manager = container.call("lookup", "org.apache.maven.toolchain.ToolchainManager");
        List<Reflected> found = new ArrayList<>();
        if (!requirements.isEmpty()) {
            found = manager.call("getToolchains", session.value, "jdk", requirements).items();
        }
        if (found.isEmpty()) {
            return manager.call("getToolchainFromBuildContext", "jdk", session.value);
        }
        return found.get(0);
    }
}
