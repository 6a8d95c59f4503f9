package org.apache.maven.execution;

/** Maven's own interface, restated as {@code EventSpy} is. Its class file is discarded. */
public interface MojoExecutionListener {
    void beforeMojoExecution(MojoExecutionEvent event);

    void afterMojoExecutionSuccess(MojoExecutionEvent event);

    void afterExecutionFailure(MojoExecutionEvent event);
}
