// Mends what Wine 8 lacks for Node, Codex and Claude Code, by changing the import table of the program that loads it.
// It is installed as system32\bcryptprimitives.dll, which both CLIs import and Wine has not, and as winmm.dll beside
// node.exe.
#include <winsock2.h>
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);

BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return SystemFunction036(bytes, (ULONG)count); }

// Exported as timeGetTime, which is all that Node wants of winmm.
DWORD WINAPI ticks(void) { return GetTickCount(); }

// Claude Code calls it, and Wine has only a stub that aborts.
static DWORD WINAPI discardMemory(PVOID start, SIZE_T size) { return 0; }

// V8 would use VirtualAlloc2's placeholders, which Wine lacks.
static FARPROC WINAPI findProcedure(HMODULE module, LPCSTR name) {
  return (ULONG_PTR)name > 0xffff && !strcmp(name, "VirtualAlloc2") ? 0 : GetProcAddress(module, name);
}

// Rust unlocks twice, and expects Windows' error for the second time.
static BOOL WINAPI unlockFile(HANDLE file, DWORD low, DWORD high, DWORD countLow, DWORD countHigh) {
  if (UnlockFile(file, low, high, countLow, countHigh)) return TRUE;
  if (GetLastError() == ERROR_LOCK_VIOLATION) SetLastError(ERROR_NOT_LOCKED);
  return FALSE;
}

// Wine refuses the keep-alive options that libuv sets, and fetch() would fail.
static int WINAPI setOption(SOCKET socket, int level, int name, const char *value, int size) {
  BOOL isKeepAlive = level == IPPROTO_TCP && (name == 3 || name == 16 || name == 17);
  return isKeepAlive ? 0 : setsockopt(socket, level, name, value, size);
}

static void *replacementFor(BYTE *base, const char *library, ULONG_PTR entry) {
  if (IMAGE_SNAP_BY_ORDINAL(entry)) return (WORD)entry == 21 && !stricmp(library, "ws2_32.dll") ? setOption : 0;
  const char *name = (const char *)((IMAGE_IMPORT_BY_NAME *)(base + entry))->Name;
  if (!strcmp(name, "DiscardVirtualMemory")) return discardMemory;
  if (!strcmp(name, "GetProcAddress")) return findProcedure;
  if (!strcmp(name, "UnlockFile")) return unlockFile;
  if (!strcmp(name, "setsockopt")) return setOption;
  return 0;
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID reserved) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  BYTE *base = (BYTE *)GetModuleHandleA(0);
  IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(base + imports); library->Name; library++) {
    ULONG_PTR *entry = (void *)(base + library->OriginalFirstThunk), *slot = (void *)(base + library->FirstThunk);
    for (; *entry; entry++, slot++) {
      void *replacement = replacementFor(base, (char *)base + library->Name, *entry);
      DWORD protection;
      if (!replacement) continue;
      VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection);
      *slot = (ULONG_PTR)replacement;
      VirtualProtect(slot, sizeof *slot, protection, &protection);
    }
  }
  return TRUE;
}
