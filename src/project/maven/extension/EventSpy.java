package org.apache.maven.eventspy;

/**
 * Maven's own interface, restated so that the extension compiles without Maven's jars. Its class
 * file is discarded.
 */
public interface EventSpy {
    /** What Maven hands to {@link #init}. */
    interface Context {}

    void init(Context context) throws Exception;

    void onEvent(Object event) throws Exception;

    void close() throws Exception;
}
