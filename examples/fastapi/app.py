"""A small FastAPI service to put behind the gateway.

    uvicorn app:app --app-dir examples/fastapi --port 8000
    gateway tools --spec http://127.0.0.1:8000

It contains no MCP code. The comments describe how each part maps to MCP.
"""

from datetime import date
from itertools import count
from typing import Annotated

from fastapi import FastAPI, Form, HTTPException, Query, UploadFile
from pydantic import BaseModel, ConfigDict, Field, field_validator

# `summary` exists only in OpenAPI 3.1. It is the start of the MCP server's instructions.
app = FastAPI(title="Notes", summary="Keep and search short notes.", version="1.0.0")


class NewNote(BaseModel):
    title: str = Field(min_length=1, description="One line that names the note.")
    # A strict field responds with 422 to "2", so the gateway has to send 2.
    priority: int = Field(default=3, ge=1, le=5, strict=True, description="1 is the most urgent.")
    # `X | None` is an anyOf with a null branch, which some clients cannot read.
    # They are shown plain X, and null is still accepted.
    text: str | None = None
    due: date | None = Field(default=None, description="The day by which to act.")
    tags: list[str] = []

    # The spec cannot express this rule, so only FastAPI can reject it, with a 422.
    @field_validator("title")
    @classmethod
    def validate_title(cls, title: str) -> str:
        if not title.strip():
            raise ValueError("title must not be blank")
        return title


class Note(NewNote):
    id: int


class NoteChanges(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    due: date | None = None


class Matches(BaseModel):
    top_k: int
    notes: list[Note]


class Attachment(BaseModel):
    note_id: int
    filename: str | None
    size: int
    caption: str | None


notes = {
    1: Note(id=1, title="Renew the certificate", text="It covers the API.", due=date(2027, 3, 1), tags=["ops"]),
    2: Note(id=2, title="Document the API", tags=["docs"]),
}
ids = count(len(notes) + 1)


# The function's name is the tool's name, and its docstring the description.
@app.get("/search", tags=["notes"])
def search_notes(
    q: Annotated[str, Query(description="Words to look for; empty matches every note.")] = "",
    top_k: Annotated[int, Query(ge=1, le=50, description="The maximum number of notes to return.")] = 10,
) -> Matches:
    """Find the notes whose title or text contains the query."""
    found = [note for note in notes.values() if q.lower() in f"{note.title} {note.text or ''}".lower()]
    return Matches(top_k=top_k, notes=found[:top_k])


@app.get("/notes/{note_id}", tags=["notes"])
def get_note(note_id: int) -> Note:
    """Read one note."""
    if note_id not in notes:
        raise HTTPException(404, f"note {note_id} not found")
    return notes[note_id]


# The body's fields become the tool's arguments.
@app.post("/notes", status_code=201, tags=["notes"])
def create_note(new: NewNote) -> Note:
    """Add a note."""
    note = Note(id=next(ids), **new.model_dump())
    notes[note.id] = note
    return note


# The gateway preserves the difference between null and an omitted property.
@app.patch("/notes/{note_id}", tags=["notes"])
def update_note(note_id: int, changes: NoteChanges) -> Note:
    """Change a note. Null clears a field; an omitted field keeps its value."""
    notes[note_id] = get_note(note_id).model_copy(update=changes.model_dump(exclude_unset=True))
    return notes[note_id]


@app.delete("/notes/{note_id}", status_code=204, tags=["notes"])
def delete_note(note_id: int) -> None:
    """Delete a note."""
    del notes[get_note(note_id).id]


# A file argument takes text, a data: URL, or a file: path inside --files-dir.
@app.post("/notes/{note_id}/attachments", status_code=201, tags=["files"])
async def attach_file(note_id: int, file: UploadFile, caption: Annotated[str | None, Form()] = None) -> Attachment:
    """Upload a file for a note. This example only returns its size."""
    size = len(await file.read())
    return Attachment(note_id=get_note(note_id).id, filename=file.filename, size=size, caption=caption)
