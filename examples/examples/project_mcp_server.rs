//! A stand-alone MCP server on stdio that lets its host list, read and search one folder.
//! Secrets are withheld, and nothing can be written.
//!
//!     cargo run --example project_mcp_server -- DIR

use std::{error::Error, process::ExitCode, sync::Arc};

use agentbean_permissions::{
    Engine, Level, ListFiles, Project, ProjectPath, ReadFile, Rules, Search,
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
        ToolAnnotations, object,
    },
    service::RequestContext,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Whoever starts the server has chosen to trust its one client with the folder.
const AGENT: &str = "host";

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match serve().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: project_mcp_server DIR")?;
    let engine = Engine::new(Project::open(folder, Rules::default())?);
    engine.set_level(AGENT, Level::TrustedRead)?;
    let server = Server(Arc::new(engine));
    #[cfg(unix)]
    if let (Ok(input), Ok(output)) = (as_socket(std::io::stdin()), as_socket(std::io::stdout())) {
        server.serve((input, output)).await?.waiting().await?;
        return Ok(());
    }
    server.serve(rmcp::transport::io::stdio_pipes()).await?.waiting().await?;
    Ok(())
}

/// Hosts on Node give their children sockets, not pipes. Polling them spares each call the
/// hand-offs to the threads behind tokio's `stdin` and `stdout`.
#[cfg(unix)]
fn as_socket(stream: impl std::os::fd::AsFd) -> std::io::Result<tokio::net::UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned()?);
    socket.local_addr()?;
    socket.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(socket)
}

struct Server(Arc<Engine>);

/// The arguments of all three tools.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    path: ProjectPath,
    cursor: Option<String>,
    recursive: bool,
    start_line: Option<u32>,
    line_count: Option<u32>,
    query: String,
    regex: bool,
    ignore_case: bool,
    glob: Option<String>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("project", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let [text, flag] = [json!({"type": "string"}), json!({"type": "boolean"})];
        let line = json!({"type": "integer", "minimum": 1});
        let search = json!({"query": text, "regex": flag, "ignoreCase": flag, "glob": text});
        Ok(ListToolsResult::with_all_items(vec![
            tool("list_files", "Lists a directory.", json!({"recursive": flag}), &[]),
            tool(
                "read_file",
                "Reads a file.",
                json!({"startLine": line, "lineCount": line}),
                &["path"],
            ),
            tool("search_project", "Finds the lines that hold a text.", search, &["query"]),
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let given: Arguments = match serde_json::from_value(arguments) {
            Ok(given) => given,
            Err(error) => return Ok(failure(error.to_string())),
        };
        let Arguments { path, cursor, recursive, start_line, line_count, .. } = given;
        let Arguments { query, regex, ignore_case, glob, .. } = given;
        let answer = match &*request.name {
            // A read is over sooner than another thread could start on it.
            "read_file" => {
                let query = ReadFile { start_line, line_count, cursor, ..ReadFile::new(path) };
                self.0.run(AGENT, query).map(|file| {
                    let more = file.next_cursor.map(|cursor| {
                        format!("Cut short in line {}; go on with cursor {cursor}", file.end_line)
                    });
                    [file.text].into_iter().chain(more).map(ContentBlock::text).collect()
                })
            }
            "list_files" => {
                let query = ListFiles { recursive, cursor, ..ListFiles::new(path) };
                self.off_thread(|engine| engine.run(AGENT, query).map(as_json)).await?
            }
            "search_project" => {
                let query = Search { regex, ignore_case, glob, cursor, ..Search::new(path, query) };
                self.off_thread(|engine| engine.run(AGENT, query).map(as_json)).await?
            }
            _ => return Err(ErrorData::invalid_params("no tool has this name", None)),
        };
        Ok(match answer {
            Ok(content) => CallToolResult::success(content).into(),
            Err(refusal) => failure(format!("{}: {refusal}", refusal.code())),
        })
    }
}

impl Server {
    async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let engine = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&engine)).await;
        done.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

fn tool(name: &'static str, about: &'static str, mut fields: Value, required: &[&str]) -> Tool {
    fields["path"] = json!({"type": "string", "description": "From the project's root"});
    fields["cursor"] = json!({"type": "string", "description": "From the last answer, to go on"});
    let schema = json!({"type": "object", "properties": fields, "required": required});
    Tool::new(name, about, object(schema)).annotate(ToolAnnotations::new().read_only(true))
}

fn as_json(answer: impl Serialize) -> Vec<ContentBlock> {
    vec![ContentBlock::text(json!(answer).to_string())]
}

fn failure(message: String) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(message)]).into()
}
