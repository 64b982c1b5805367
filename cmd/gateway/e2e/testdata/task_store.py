"""An in-memory API whose writes lose data if a request is widened, misrouted or disconnected."""

import asyncio
from collections.abc import AsyncIterator
from datetime import date

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic import BaseModel


class State(BaseModel):
    due_dates: list[date] = [date(2030, 1, 1), date(2030, 1, 2)]
    users: list[str] = ["ann", "bob"]
    users_with_sessions: list[str] = ["ann", "bob"]
    committed_row_count: int = 0


app = FastAPI()
state = State()


@app.get("/state")
async def read_state() -> State:
    return state


@app.delete("/tasks")
async def delete_tasks(due: date | None = None) -> None:
    """Delete the tasks with this due date, or all tasks if it is omitted."""
    state.due_dates = [value for value in state.due_dates if due is not None and value != due]


@app.delete("/users/{name}")
async def delete_user(name: str) -> None:
    state.users.remove(name)


@app.delete("/users/{name}/sessions")
async def delete_sessions(name: str) -> None:
    state.users_with_sessions.remove(name)


@app.post("/imports")
async def import_rows(row_count: int) -> StreamingResponse:
    """Stream a 1 KB event for each row, then commit. A disconnect cancels the generator before the commit."""

    async def generate_events() -> AsyncIterator[str]:
        for index in range(row_count):
            yield f"data: row {index} {'.' * 1000}\n\n"
            await asyncio.sleep(0.002)
        state.committed_row_count += row_count
        yield "data: committed\n\n"

    return StreamingResponse(generate_events(), media_type="text/event-stream")
