package __firmcov.runner;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** A file that firmcov and a JVM exchange. Each line is a record of fields, parted by tabs. */
public final class Records {
    private static final String PLAIN = "\\\t\n\r";
    private static final String ESCAPED = "\\tnr";

    private final StringBuilder waiting = new StringBuilder();
    // Unlike a channel, a stream isn't closed when a test interrupts its thread.
    private final OutputStream out;

    /** Adds to the file. */
    public Records(File file) throws IOException {
        out = new FileOutputStream(file, true);
    }

    /** Holds a record back until {@link #flush}. */
    public Records add(Object... fields) {
        for (int field = 0; field < fields.length; field++) {
            addEscaped(String.valueOf(fields[field]));
            waiting.append(field + 1 < fields.length ? '\t' : '\n');
        }
        return this;
    }

    /** Writes what was added, so that it is there however the JVM ends. */
    public void flush() {
        try {
            out.write(waiting.toString().getBytes(StandardCharsets.UTF_8));
            waiting.setLength(0);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    static List<String[]> read(File file) throws IOException {
        List<String[]> records = new ArrayList<>();
        for (String line : Files.readAllLines(file.toPath(), StandardCharsets.UTF_8)) {
            records.add(parse(line));
        }
        return records;
    }

    static String[] parse(String line) {
        String[] fields = line.split("\t", -1);
        for (int field = 0; field < fields.length; field++) {
            fields[field] = unescaped(fields[field]);
        }
        return fields;
    }

    private void addEscaped(String field) {
        for (char character : field.toCharArray()) {
            int special = PLAIN.indexOf(character);
            if (special < 0) {
                waiting.append(character);
            } else {
                waiting.append('\\').append(ESCAPED.charAt(special));
            }
        }
    }

    private static String unescaped(String field) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < field.length(); at++) {
            char character = field.charAt(at);
            if (character == '\\') {
                at++;
                character = PLAIN.charAt(ESCAPED.indexOf(field.charAt(at)));
            }
            text.append(character);
        }
        return text.toString();
    }
}
