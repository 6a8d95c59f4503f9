package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.Charset;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** Stands between the compiler plugin and its compiler, and reports each call of javac. */
final class Compilations {
    private static final String JAVAC = "org.codehaus.plexus.compiler.javac.JavacCompiler";
    /** javac runs these wherever it finds them among the libraries. */
    private static final String[] SERVICES = {
        "META-INF/services/javax.annotation.processing.Processor",
        "META-INF/services/com.sun.source.util.Plugin",
    };

    private final Records report;

    Compilations(Records report) {
        this.report = report;
    }

    /** To be called when Maven has set the mojo's fields, and before it runs. */
    void watch(Object mojo) throws ReflectiveOperationException {
        Field field = findField(mojo.getClass(), "compilerManager");
        field.setAccessible(true);
        Object manager = field.get(mojo);
        field.set(mojo, proxy(field.getType(), (self, method, arguments) -> {
            Object result = forward(manager, method, arguments);
            boolean isCompiler = method.getName().equals("getCompiler");
            return isCompiler ? watched(method.getReturnType(), result) : result;
        }));
    }

    private Object watched(Class<?> type, Object compiler) {
        return proxy(type, (self, method, arguments) -> {
            if (method.getName().matches("compile|performCompile")) {
                synchronized (report) {
                    try {
                        describe(new Reflected(compiler), new Reflected(arguments[0]));
                    } catch (IOException | RuntimeException unknownVersion) {
                        report.add("edits-need-tool");
                    }
                    report.flush();
                }
            }
            return forward(compiler, method, arguments);
        });
    }

    private void describe(Reflected compiler, Reflected configuration) throws IOException {
        List<String> sources = configuration.call("getSourceFiles").texts();
        if (!compiler.value.getClass().getName().equals(JAVAC) || sources.isEmpty()) {
            report.add("edits-need-tool");
            return;
        }
        List<String> arguments = compiler.call("createCommandLine", configuration.value).texts();
        arguments.removeAll(new HashSet<>(sources));
        describeLibraries(arguments);

        String javac = ownJavac().toString();
        File folder = new File("").getAbsoluteFile();
        boolean isForked = configuration.call("isFork").text().equals("true");
        if (isForked) {
            String chosen = configuration.call("getExecutable").text();
            javac = chosen.isEmpty() ? javac : chosen;
            folder = (File) configuration.call("getWorkingDirectory").value;
        }
        if (!arguments.contains("-encoding")) {
            if (isForked) {
                // The fork's own options may set its encoding.
                report.add("edits-need-tool");
            }
            arguments.add("-encoding");
            arguments.add(Charset.defaultCharset().name());
        }

        report.add("compilation", javac, folder, configuration.call("getOutputLocation").text());
        arguments.forEach(argument -> report.add("compiler-argument", argument));
        sources.forEach(source -> report.add("compiler-source", source));
    }

    private void describeLibraries(List<String> arguments) throws IOException {
        for (int at = 1; at < arguments.size(); at++) {
            if (!arguments.get(at - 1).matches("-classpath|-cp|--class-path|--module-path")) {
                continue;
            }
            for (String entry : arguments.get(at).split(File.pathSeparator)) {
                File library = new File(entry).getAbsoluteFile();
                report.add("input", library);
                if (!arguments.contains("-proc:none") && extendsJavac(library)) {
                    report.add("edits-need-tool");
                }
            }
        }
    }

    private static boolean extendsJavac(File library) throws IOException {
        if (!library.isFile()) {
            return Stream.of(SERVICES).anyMatch(service -> new File(library, service).exists());
        }
        try (ZipFile jar = new ZipFile(library)) {
            return Stream.of(SERVICES).anyMatch(service -> jar.getEntry(service) != null);
        }
    }

    /** Up to Java 8, the JVM's home is the folder {@code jre} of the JDK. */
    private static File ownJavac() {
        File home = new File(System.getProperty("java.home"));
        File javac = new File(home, "bin/javac");
        return javac.isFile() ? javac : new File(home.getParentFile(), "bin/javac");
    }

    private static Field findField(Class<?> type, String name) throws NoSuchFieldException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    return field;
                }
            }
        }
        throw new NoSuchFieldException(name);
    }

    private static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static Object forward(Object target, Method method, Object[] arguments)
            throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
