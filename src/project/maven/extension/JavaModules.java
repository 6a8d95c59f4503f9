package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Fits the build's own jars to the module path.
 *
 * <p>Each holds the probe runtime, which whatever runs it during the build needs. But a jar on the
 * module path is a module, and no two modules may hold one package. So a project with a module
 * descriptor is given copies without the runtime.
 */
final class JavaModules {
    private static final String RUNTIME = "__firmcov/";

    private final Records report;
    private final Path scratchFolder;
    private final Map<File, File> copiesByJar = new HashMap<>();

    JavaModules(Records report, Path scratchFolder) {
        this.report = report;
        this.scratchFolder = scratchFolder;
    }

    /** To be called before the compiler or Surefire reads the project's dependencies. */
    void prepare(Reflected session, Reflected project, Mojo mojo)
            throws IOException, ReflectiveOperationException {
        if (!hasDescriptor(project, mojo)) {
            return;
        }
        reportModuleName(new File(project.call("getBuild").call("getOutputDirectory").text()));
        for (Reflected dependency : project.call("getArtifacts").items()) {
            File file = (File) dependency.call("getFile").value;
            if (file == null || !isBuiltHere(file, session)) {
                continue;
            }
            if (file.getName().endsWith(".jar")) {
                file = withoutRuntime(file);
                dependency.call("setFile", file);
            }
            reportModuleName(file);
        }
    }

    /** Failsafe tests the project's own jar, which may have become a module only at packaging. */
    void prepareOwnJar(Reflected project, Mojo failsafe)
            throws IOException, ReflectiveOperationException {
        File jar = (File) project.call("getArtifact").call("getFile").value;
        if (jar == null
                || !jar.getName().endsWith(".jar")
                || !failsafe.get("classesDirectory").isEmpty()
                || !(hasDescriptor(project, failsafe) || holdsDescriptor(jar))) {
            return;
        }
        File copy = withoutRuntime(jar);
        failsafe.set("classesDirectory", copy.toString());
        reportModuleName(copy);
    }

    private static boolean holdsDescriptor(File jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            return zip.stream().anyMatch(entry -> entry.getName().endsWith("module-info.class"));
        }
    }

    private static boolean hasDescriptor(Reflected project, Mojo mojo) {
        List<String> folders = project.call("getCompileSourceRoots").texts();
        folders.addAll(project.call("getTestCompileSourceRoots").texts());
        folders.addAll(mojo.list("compileSourceRoots"));
        folders.add(project.call("getBuild").call("getOutputDirectory").text());

        Path base = Paths.get(project.call("getBasedir").text());
        for (String folder : folders) {
            if (Files.exists(base.resolve(folder).resolve("module-info.java"))
                    || Files.exists(base.resolve(folder).resolve("module-info.class"))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBuiltHere(File file, Reflected session) {
        for (Reflected project : session.call("getProjects").items()) {
            if (file.toPath().startsWith(project.call("getBuild").call("getDirectory").text())) {
                return true;
            }
        }
        return false;
    }

    /**
     * The copy's path ends in that of the jar, since an automatic module is named after its file,
     * and a test may ask where its module comes from.
     */
    private File withoutRuntime(File jar) throws IOException {
        if (copiesByJar.containsKey(jar)) {
            return copiesByJar.get(jar);
        }
        Path copy = Paths.get(scratchFolder.toString(), "jars", jar.getAbsolutePath());
        Files.createDirectories(copy.getParent());
        try (ZipFile original = new ZipFile(jar);
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(copy))) {
            for (ZipEntry entry : Collections.list(original.entries())) {
                if (!entry.getName().startsWith(RUNTIME)) {
                    out.putNextEntry(new ZipEntry(entry.getName()));
                    copyEntry(original, entry, out);
                }
            }
        }
        copiesByJar.put(jar, copy.toFile());
        return copy.toFile();
    }

    private static void copyEntry(ZipFile zip, ZipEntry entry, ZipOutputStream out)
            throws IOException {
        try (InputStream content = zip.getInputStream(entry)) {
            byte[] buffer = new byte[8192];
            for (int length = content.read(buffer); length >= 0; length = content.read(buffer)) {
                out.write(buffer, 0, length);
            }
        }
    }

    /** By reflection, since this class is compiled for Java 8. */
    private void reportModuleName(File jarOrFolder) throws ReflectiveOperationException {
        try {
            Class<?> finderType = Class.forName("java.lang.module.ModuleFinder");
            Object paths = new Path[] {jarOrFolder.toPath()};
            Object finder = finderType.getMethod("of", Path[].class).invoke(null, paths);
            for (Object module : (Set<?>) finderType.getMethod("findAll").invoke(finder)) {
                Object descriptor = Class.forName("java.lang.module.ModuleReference")
                        .getMethod("descriptor").invoke(module);
                Object name = descriptor.getClass().getMethod("name").invoke(descriptor);
                report.add("java-module", name);
            }
        } catch (ClassNotFoundException | InvocationTargetException noModule) {
            // Maven runs on Java 8, or this is no module.
            return;
        }
    }
}
