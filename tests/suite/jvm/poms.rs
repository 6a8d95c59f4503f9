//! Writing the POMs of small Maven projects.

pub const JUNIT_4: &str = "junit:junit:4.13.2";
pub const JUPITER: &str = "org.junit.jupiter:junit-jupiter:5.14.5";
pub const LAUNCHER: &str = "org.junit.platform:junit-platform-launcher:1.14.5";
pub const TEST_NG: &str = "org.testng:testng:7.5.1";

/// Takes `group:artifact:version`.
pub fn dependencies(all: &[&str]) -> String {
    let mut xml = String::new();
    for coordinates in all {
        let parts: Vec<&str> = coordinates.split(':').collect();
        xml += &format!(
            "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
             </dependency>",
            parts[0], parts[1], parts[2]
        );
    }
    format!("<dependencies>{xml}</dependencies>")
}

/// One of Maven's own plugins, such as `surefire`, with `inside` after its version.
pub fn plugin(name: &str, version: &str, inside: &str) -> String {
    format!(
        "<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version>{inside}
         </plugin>"
    )
}

pub fn configured(name: &str, version: &str, configuration: &str) -> String {
    let configuration = format!("<configuration>{configuration}</configuration>");
    plugin(name, version, &configuration)
}

/// The project `sample`, whose modules are compiled for the Java version `release`.
pub fn parent(modules: &[&str], release: u32, plugins: &str) -> String {
    let mut listed = String::new();
    for module in modules {
        listed += &format!("<module>{module}</module>");
    }
    let managed = [
        plugin("resources", "3.3.1", ""),
        plugin("compiler", "3.13.0", ""),
        plugin("surefire", "3.5.4", ""),
    ];
    format!(
        "<project><modelVersion>4.0.0</modelVersion>
         <groupId>sample</groupId><artifactId>sample</artifactId><version>1</version>
         <packaging>pom</packaging><modules>{listed}</modules>
         <properties>
           <maven.compiler.source>{release}</maven.compiler.source>
           <maven.compiler.target>{release}</maven.compiler.target>
           <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
         </properties>
         <build>
           <pluginManagement><plugins>{}</plugins></pluginManagement>
           <plugins>{plugins}</plugins>
         </build></project>",
        managed.concat()
    )
}

/// A module of [`parent`].
pub fn module(name: &str, needs: &[&str], plugins: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>
         <parent><groupId>sample</groupId><artifactId>sample</artifactId><version>1</version>
         </parent>{}<build><plugins>{plugins}</plugins></build></project>",
        dependencies(needs)
    )
}
