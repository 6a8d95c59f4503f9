package org.apache.maven.execution;

/** Stands for Maven's own class, as {@code EventSpy} does. Its class file is discarded. */
public final class MojoExecutionEvent {
    private MojoExecutionEvent() {}
}
