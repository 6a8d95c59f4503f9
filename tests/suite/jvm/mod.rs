//! Maven and Gradle projects.

mod gradle_projects;
mod maven_projects;
